"""Release 0.1.0 as it was recorded: what it played, stored and offered goes on working."""

import inspect
import json
import pickle
import shutil
from pkgutil import resolve_name

import numpy as np
import pytest

from solitaire_agents import bench, learning, make_agent, solve
from solitaire_agents.benchmark import read_records
from solitaire_envs import deal_text, read_deals
from tests.released import recording
from tests.released.recording import RELEASE


def stored(name):
    return json.loads((RELEASE / f"{name}.json").read_text(encoding="utf-8"))


def each(name):
    cases = stored(name)
    return pytest.mark.parametrize(
        ("given", "result"),
        [(case["given"], case["result"]) for case in cases],
        ids=[f"{case['given'][0]}-{number}" for number, case in enumerate(cases)],
    )


@each("playthroughs")
def test_a_seed_and_actions_give_the_same_games(given, result):
    assert recording.playthrough(*given) == result


@each("batches")
def test_a_seed_and_actions_give_the_same_batches(given, result):
    assert recording.batch_playthrough(*given) == result


@each("games")
def test_agents_and_stored_weights_play_the_same_moves(given, result):
    played = recording.games(*given)
    if given[0].startswith("search") and not given[0].startswith("search:rollouts=0,scorer"):
        # The search may improve from one release to the next. A user's own scorer plays as it did.
        assert len(played["moves"]) == len(result["moves"]) and all(played["moves"])
        return
    if played != result and "ppo" in given[0]:
        # Rounding chooses between equal moves, and it differs from one processor to another.
        played, result = (
            [sorted(game.split()) for game in each["moves"]] for each in (played, result)
        )
    assert played == result


def test_the_solver_gives_the_same_verdicts():
    assert [solve(deal).verdict for deal in range(8)] == stored("verdicts")


@each("states")
def test_saved_states_play_on(given, result):
    env_id, options, words = given
    env = recording.make(env_id, options)
    env.reset(seed=3)
    observation = env.unwrapped.set_state(np.array(words.split(), np.int64))
    assert recording.play_on(env, observation, 30) == result


@pytest.mark.parametrize("name", stored("pickles"))
def test_pickled_environments_play_on(name):
    wrapped, envs = pickle.loads((RELEASE / f"{name}.pickle").read_bytes())
    played = [recording.play_on(wrapped.env, [], 60), recording.play_batch_on(envs)]
    assert played == stored("pickles")[name]
    assert wrapped.reset()[0] in wrapped.observation_space


@pytest.mark.parametrize("path", sorted(RELEASE.glob("deals-*")), ids=lambda path: path.name)
def test_deal_files_read_back(path):
    assert list(map(deal_text, read_deals(path))) == [deal_text(0), deal_text(17)]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*net_arch")
@pytest.mark.parametrize("name", stored("models"))
def test_sb3_files_load_play_the_same_moves_and_learn_on(name):
    from sb3_contrib import MaskablePPO

    env_id, moves = stored("models")[name].values()
    algorithm, env = MaskablePPO, learning.SolitaireVecEnv(env_id, 4)
    if name == "dqn":
        algorithm, env = learning.MaskedDQN, learning.MaskedDQN.with_masks(env)
    assert recording.model_moves(algorithm.load(RELEASE / f"{name}.zip"), env_id) == moves
    model = algorithm.load(RELEASE / f"{name}.zip", env)
    assert model.learn(64, reset_num_timesteps=False).num_timesteps == 128


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "more"), [("ppo-run", {}), ("dqn-run", {"steps": 10_368}), ("mlp-run", {"steps": 256})]
)
def test_runs_resume_with_their_history(name, more, tmp_path):
    def history():
        lines = (folder / "progress.csv").read_text(encoding="utf-8-sig").splitlines()
        return [line.split(",")[:3] for line in lines]

    folder = shutil.copytree(RELEASE / name, tmp_path / name)
    before = history()
    learning.train(folder, resume=True, **more)
    after = history()
    assert after[:-1] == before
    assert int(after[-1][0]) == int(before[-1][0]) + 128
    env_id = json.loads((folder / "config.json").read_text())["env_id"]
    assert make_agent(folder, recording.make(env_id.removeprefix("Solitaire/"), {}))


def outcomes(folder):
    _, records = read_records(folder)
    return {(r.agent, r.deal): (r.result, r.moves) for r in records if r.agent}


@pytest.mark.parametrize("name", ["finished-bench", "unfinished-bench"])
def test_benchmarks_open_and_finish(name, tmp_path):
    folder = shutil.copytree(RELEASE / name, tmp_path / name)
    assert len(outcomes(folder)) == (8 if name == "finished-bench" else 6)
    summary = bench("KlondikeForward-v0", ["heuristic", "random"], 4, folder, winnable=True)
    assert outcomes(folder) == outcomes(RELEASE / "finished-bench")
    released = stored("finished-bench/summary")
    assert summary.verdicts == released["verdicts"]
    for now, then in zip(summary.as_json()["agents"], released["agents"], strict=True):
        del then["seconds_per_game"]
        assert {key: now[key] for key in then} == then


def calls(arguments):
    """The shortest and the longest calls, by place and by name, that these arguments allowed."""
    words = [word for word in arguments.split(", ") if word]
    star = next((i for i, word in enumerate(words) if word.startswith("*")), len(words))
    slash = words.index("/") if "/" in words else 0
    names = [word for word in words[slash:] if word[0] not in "*/"]
    placed = [word for word in words[:star] if word != "/"]
    yield words[:slash], {word.rstrip("="): 0 for word in names}
    yield words[:slash], {word: 0 for word in names if not word.endswith("=")}
    yield placed, {word.rstrip("="): 0 for word in names if word not in placed}


@pytest.mark.slow
def test_public_names_take_the_same_arguments():
    broken = []
    for name, arguments in stored("names").items():
        try:
            value = resolve_name(name)
            if arguments is None:
                continue
            signature = inspect.signature(getattr(value, "py_func", value))
            for placed, named in calls(arguments):
                bound = signature.bind(*placed, **named).arguments
                moved = [k for k, v in bound.items() if isinstance(v, str) and v.rstrip("=") != k]
                assert not moved, f"{moved} took the places of others"
        except (ImportError, AttributeError, TypeError, AssertionError) as error:
            broken.append(f"{name}({arguments}): {error}")
    assert not broken, "\n".join(broken)


def test_commands_take_the_same_flags():
    now = recording.command_lines()
    for command, flags in stored("commands").items():
        assert set(flags) <= set(now[command]), command
