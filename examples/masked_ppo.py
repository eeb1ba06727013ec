"""PPO with action masks, in one file, in the style of CleanRL. It needs only torch.

python examples/masked_ppo.py --env KlondikeForwardDrawOne-v0 --steps 1000000
"""

import argparse

import gymnasium as gym
import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

from solitaire_agents import bench

GAE_LAMBDA, CLIP, ENTROPY_WEIGHT, VALUE_WEIGHT, MAX_GRADIENT = 0.8, 0.2, 0.01, 0.5, 0.5


class Network(nn.Module):
    """(observations, masks) to (logits, values), which is the form that `bench` takes."""

    def __init__(self, space: gym.spaces.Box, actions: int) -> None:
        super().__init__()
        self.register_buffer("scale", 1 / torch.tensor(space.high, dtype=torch.float32))
        self.body = nn.Sequential(
            nn.Linear(len(space.high), 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU()
        )
        self.actor, self.critic = nn.Linear(128, actions), nn.Linear(128, 1)

    def forward(self, observations, masks):
        hidden = self.body(observations * self.scale)
        return self.actor(hidden).masked_fill(~masks, -1e8), self.critic(hidden).squeeze(1)


def train(args: argparse.Namespace) -> Network:
    torch.manual_seed(args.seed)
    # With same-step resets, every step of a rollout is a real move.
    envs = gym.make_vec(f"Solitaire/{args.env}", args.games, autoreset_mode="SameStep")
    network = Network(envs.single_observation_space, envs.single_action_space.n)
    optimizer = torch.optim.Adam(network.parameters(), args.learning_rate, eps=1e-5)

    def as_inputs(observations, info):
        return torch.from_numpy(observations), torch.from_numpy(info["action_mask"]).bool()

    inputs = as_inputs(*envs.reset(seed=args.seed))
    updates = max(1, args.steps // (args.games * args.rollout))
    for update in range(updates):
        optimizer.param_groups[0]["lr"] = args.learning_rate * (1 - update / updates)

        rollout, wins = [], []
        with torch.no_grad():
            for _ in range(args.rollout):
                logits, value = network(*inputs)
                policy = Categorical(logits=logits)
                action = policy.sample()
                observations, reward, terminated, truncated, info = envs.step(action.numpy())
                # Forward games end by themselves, so the rare step limit counts as an ending too.
                ended = terminated | truncated
                outcome = torch.tensor(reward, dtype=torch.float32), torch.tensor(~ended)
                rollout.append((*inputs, action, policy.log_prob(action), value, *outcome))
                inputs = as_inputs(observations, info)
                if ended.any():
                    wins.extend(info["final_info"]["is_success"][ended])
            next_value = network(*inputs)[1]
        *stored, values, rewards, goes_on = map(torch.stack, zip(*rollout, strict=True))

        # Generalised advantage estimation, with no discount.
        advantages, advantage = torch.zeros_like(values), 0
        for step in reversed(range(args.rollout)):
            error = rewards[step] + goes_on[step] * next_value - values[step]
            advantages[step] = advantage = error + GAE_LAMBDA * goes_on[step] * advantage
            next_value = values[step]
        returns = advantages + values
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)

        samples = [tensor.flatten(0, 1) for tensor in (*stored, advantages, returns)]
        for rows in torch.randperm(len(samples[0])).split(args.minibatch):
            seen, mask, action, old_log_prob, advantage, target = (s[rows] for s in samples)
            logits, value = network(seen, mask)
            policy = Categorical(logits=logits)
            ratio = (policy.log_prob(action) - old_log_prob).exp()
            gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
            loss = VALUE_WEIGHT * (value - target) ** 2 - gain - ENTROPY_WEIGHT * policy.entropy()
            optimizer.zero_grad()
            loss.mean().backward()
            nn.utils.clip_grad_norm_(network.parameters(), MAX_GRADIENT)
            optimizer.step()

        steps = (update + 1) * args.games * args.rollout
        if wins:
            print(f"{steps:,} steps: won {np.mean(wins):.1%} of {len(wins)} games")
    return network


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--env", default="KlondikeForwardDrawOne-v0")
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--games", type=int, default=256, help="games played side by side")
    parser.add_argument("--rollout", type=int, default=32, help="steps of each between updates")
    parser.add_argument("--minibatch", type=int, default=256)
    parser.add_argument("--learning-rate", type=float, default=0.002)
    parser.add_argument("--deals", type=int, default=1000, help="deals on which to judge it")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    for result in bench(args.env, {"ppo": train(args), "random": "random"}, args.deals).agents:
        rate = result.win_rate
        print(f"{result.agent} wins {rate.value:.1%} ({rate.low:.1%} to {rate.high:.1%})")
