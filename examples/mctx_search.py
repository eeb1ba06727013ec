"""A batched tree search with mctx, which plays many games at once. It needs the `jax` extra.

pip install mctx
python examples/mctx_search.py --env Golf-v0 --games 256 --simulations 64

The search never sees a hidden card. Before each move it deals the unseen cards afresh, and plans
in that imagined game. A network would supply the logits and values that are zeros here.
"""

import argparse

import jax
import jax.numpy as jnp
import mctx
import numpy as np

from solitaire_envs.jax import make

DISCOUNT = 0.9  # so that progress now counts for more than progress later


def make_search(env, simulations):
    def evaluate(state):
        logits = jnp.where(state.legal_action_mask, 0.0, -1e9)
        return {"prior_logits": logits, "value": jnp.zeros(len(logits))}

    def expand(params, key, action, state):
        state = jax.vmap(env.step)(state, action)
        discount = jnp.where(state.terminated, 0.0, DISCOUNT)
        reward = state.rewards[:, 0]
        return mctx.RecurrentFnOutput(reward=reward, discount=discount, **evaluate(state)), state

    @jax.jit
    def search(key, state):
        root = mctx.RootFnOutput(embedding=state, **evaluate(state))
        illegal = ~state.legal_action_mask
        return mctx.gumbel_muzero_policy((), key, root, expand, simulations, illegal).action

    return search


def play(env, games, choose):
    """Play deals 0, 1, ... to their ends. Gives the mean reward and the number of wins."""
    state, reward = env.from_states(env.game.deal_states(range(games))), 0.0
    step, key = jax.jit(jax.vmap(env.step)), jax.random.key(0)
    while not (state.terminated | state.truncated).all():
        key, subkey = jax.random.split(key)
        state = step(state, choose(subkey, state))
        reward += float(state.rewards.mean())
    return reward, int(state.won.sum())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--env", default="Golf-v0")
    parser.add_argument("--games", type=int, default=256)
    parser.add_argument("--simulations", type=int, default=64, help="nodes in each tree")
    args = parser.parse_args()
    env, rng = make(args.env), np.random.default_rng(0)
    search = make_search(env, args.simulations)

    def by_search(key, state):
        imagined = env.from_states(env.game.sample_states(state.observation, rng))
        # In some games only the real mask knows which moves would repeat a position.
        return search(key, imagined.replace(legal_action_mask=state.legal_action_mask))

    def at_random(key, state):
        return jax.random.categorical(key, jnp.log(state.legal_action_mask))

    for name, choose in {"search": by_search, "random": at_random}.items():
        reward, wins = play(env, args.games, choose)
        print(f"{name}: mean reward {reward:.3f}, {wins} wins in {args.games} games")
