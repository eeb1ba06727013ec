"""A user's network plays as ours do."""

from contextlib import nullcontext

import numpy as np
import pytest

from solitaire_agents import bench, make_agent
from solitaire_agents.viewing.games import live
from tests.agents.test_bench import games
from tests.support import make, play

ENV = "Golf-v0"


class Linear:
    """Its weights are whole numbers, so no sum depends on the size of a batch."""

    def __init__(self, env):
        shape = env.observation_space.shape[0], env.action_space.n
        self.weights, self.sizes = np.random.default_rng(0).integers(-99, 99, shape), []

    def evaluate(self, observations, masks):
        self.sizes.append(len(masks))
        return observations @ self.weights, None


def by_hand(choose, deals, **options):
    env, lines = make(ENV, **options), []
    for deal in range(deals):
        (observation, info), over, moves = env.reset(options={"deal": deal}), False, []
        while not over:
            action = int(choose(observation, info["action_mask"].astype(bool), not moves))
            moves.append(env.unwrapped.action_name(action))
            observation, _, over, _, info = env.step(action)
        lines.append(moves)
    return lines


def greedy(weights):
    return lambda observation, mask, _: np.where(mask, observation @ weights, -np.inf).argmax()


def moves_of(folder, agent):
    return [record.moves for record in games(folder) if record.agent == agent]


def test_a_network_plays_greedily_in_batches(tmp_path):
    network = Linear(make(ENV))
    bench(ENV, {"a": network}, 40, tmp_path)
    choices = []

    def choose(observation, mask, _):
        choices.append(mask.sum() > 1)
        return greedy(network.weights)(observation, mask, None)

    lines = by_hand(choose, 40)
    assert moves_of(tmp_path, "a") == lines
    assert len(network.sizes) <= 1 + max(map(len, lines))  # one call tries it out
    assert sum(network.sizes[1:]) == sum(choices)


@pytest.mark.parametrize("usual", ["full", "visible"])
def test_each_agent_gets_the_observation_that_it_asks_for(tmp_path, usual):
    class Cards(Linear):
        observation = "cards"

    weights = Cards(make(ENV, observation="cards")).weights

    def act(observation, mask):
        return greedy(weights)(observation, mask, None)

    act.observation = "cards"
    agents = {"class": Cards, "function": act, "plain": Linear, "heuristic": "heuristic"}
    with nullcontext() if usual == "full" else pytest.warns(UserWarning, match="and gets that"):
        summary = bench(ENV, agents, 4, tmp_path, options={"observation": usual})
    assert [result.failure for result in summary.agents] == [None] * 4
    lines = by_hand(greedy(weights), 4, observation="cards")
    assert moves_of(tmp_path, "class") == moves_of(tmp_path, "function") == lines
    plain = Linear(make(ENV, observation=usual)).weights
    assert moves_of(tmp_path, "plain") == by_hand(greedy(plain), 4, observation=usual)
    assert len(list(live(ENV, {}, Cards, 0, 0).scenes())) == 1 + len(lines[0])


def test_our_network_evaluates_the_cards_of_the_environment_that_it_was_made_for():
    envs = make(ENV), make(ENV, observation="cards")
    states = envs[0].unwrapped.game.deal_states(range(5))
    full, cards = (
        make_agent("policy", env).evaluate(*env.unwrapped.game.observe_states(states))[0]
        for env in envs
    )
    assert np.array_equal(full, cards)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (lambda masks: np.zeros(masks.shape), "gives .logits, values."),
        (lambda masks: (np.zeros((len(masks), 3)), None), "logits should have shape"),
        (lambda masks: (np.full(masks.shape, np.nan), None), "legal move .* is nan"),
        (lambda masks: (masks * 1.0, np.zeros(7)), "values should have shape"),
    ],
)
def test_a_wrong_answer_is_refused_before_any_game(answer, cause):
    class Wrong:
        def evaluate(self, observations, masks):
            return answer(masks)

    with pytest.raises(ValueError, match=cause):
        bench(ENV, [Wrong()], 2)


def test_a_batch_agents_illegal_moves_and_errors_cost_only_their_own_games(tmp_path):
    openings = [make(ENV).reset(options={"deal": deal})[0] for deal in range(4)]

    class Faulty:
        def __init__(self, raises):
            self.raises = raises

        def act_batch(self, observations, masks):
            is_faulty = (observations == openings[2]).all(axis=1)
            if self.raises and is_faulty.any():
                raise SystemExit
            return np.where(is_faulty, masks.argmin(axis=1), masks.argmax(axis=1))

    with pytest.warns(UserWarning, match="b plays one game at a time.*SystemExit"):
        bench(ENV, {"a": Faulty(False), "b": Faulty(True)}, 4, tmp_path)
    failed = {(r.agent, r.deal): r.result for r in games(tmp_path) if r.result != "lost"}
    assert failed == {("a", 2): "illegal", ("b", 2): "error"}


def test_a_network_with_memory_sees_each_game_from_its_start(tmp_path):
    class Counting:
        def reset(self):
            self.moves = 0

        def evaluate(self, observations, masks):
            self.moves += 1
            return np.roll(np.arange(masks.shape[1]), self.moves)[None], None

    def choose(observation, mask, is_first):
        if is_first:
            twin.reset()
        return np.where(mask, twin.evaluate(None, mask[None])[0][0], -1).argmax()

    twin = Counting()
    bench(ENV, {"a": Counting()}, 3, tmp_path)
    assert moves_of(tmp_path, "a") == by_hand(choose, 3)
    with pytest.raises(ValueError, match="memory"):
        make_agent("search", make(ENV), scorer=Counting())


@pytest.mark.slow
def test_a_module_plays_in_evaluation_mode_and_is_left_as_it_was(tmp_path):
    torch = pytest.importorskip("torch")
    weights = Linear(make(ENV)).weights

    class Module(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.weights = torch.nn.Parameter(torch.tensor(weights).float())
            self.dropout = torch.nn.Dropout()

        def forward(self, observations, masks):
            assert not torch.is_grad_enabled()
            return self.dropout(observations.float() @ self.weights), None

    module = Module()
    bench(ENV, {"a": module}, 5, tmp_path)
    assert moves_of(tmp_path, "a") == by_hand(greedy(weights), 5)
    assert module.dropout.training
    module.weights.data *= -1
    with pytest.raises(ValueError, match="has changed"):
        bench(ENV, {"a": module}, 5, tmp_path)


@pytest.mark.slow
def test_a_recurrent_sb3_model_carries_its_state_through_a_game(tmp_path):
    contrib, torch = pytest.importorskip("sb3_contrib"), pytest.importorskip("torch")
    sizes = {"lstm_hidden_size": 8, "net_arch": []}
    model = contrib.RecurrentPPO("MlpLstmPolicy", make(ENV), policy_kwargs=sizes, seed=0)
    state = (torch.zeros(1, 1, 8),) * 2

    @torch.no_grad()
    def choose(observation, mask, is_first):
        nonlocal state
        seen, starts = torch.tensor(observation[None]), torch.tensor([float(is_first)])
        chances, state = model.policy.get_distribution(seen, state, starts)
        return np.where(mask, chances.distribution.logits[0].numpy(), -np.inf).argmax()

    model.save(tmp_path / "model.zip")
    bench(ENV, {"live": model, "file": f"sb3:{tmp_path / 'model.zip'}"}, 2, tmp_path / "out")
    lines = by_hand(choose, 2)
    assert moves_of(tmp_path / "out", "live") == moves_of(tmp_path / "out", "file") == lines


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["MlpPolicy", "MultiInputPolicy"])
def test_a_model_never_plays_without_the_scale_that_it_learned_under(tmp_path, policy):
    sb3 = pytest.importorskip("stable_baselines3")
    from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

    from solitaire_envs import with_mask

    is_plain, env = policy == "MlpPolicy", make(ENV)
    envs = VecNormalize(
        DummyVecEnv([lambda: make(ENV) if is_plain else with_mask(make(ENV), "rllib")])
    )
    model = sb3.PPO(policy, envs, n_steps=8, batch_size=8, n_epochs=1, seed=0).learn(8)
    model.save(tmp_path / "model.zip")
    for bare in (sb3.PPO.load(tmp_path / "model.zip"), f"sb3:{tmp_path / 'model.zip'}"):
        with pytest.raises(ValueError, match="VecNormalize"):
            make_agent(bare, env)
    restored = sb3.PPO.load(tmp_path / "model.zip", env=envs)
    assert play(make_agent(restored, env), env, 0) == play(make_agent(model, env), env, 0)
