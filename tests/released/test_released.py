"""Each release as it was recorded: what it played, stored and offered goes on working."""

import inspect
import json
import pickle
import shutil
from pkgutil import resolve_name

import numpy as np
import pytest

from solitaire_agents import bench, compare, learning, make_agent, solve
from solitaire_agents.benchmark import read_records
from solitaire_agents.network.archive import read_archive
from solitaire_envs import deal_text, read_deals
from tests.released import recording
from tests.released.recording import RELEASES

FIRST, SECOND = RELEASES / "0.1.0", RELEASES / "0.2.0"
RETRAINED = [["policy", "KlondikeForward-v0", {}]]
"""Each is a shipped agent, an id and its options, for which better weights have since shipped."""


def stored(release, name):
    return json.loads((release / f"{name}.json").read_text(encoding="utf-8"))


def releases_with(name):
    return sorted(path.parent for path in RELEASES.glob(f"*/{name}.json"))


def each(name):
    """The cases in every release's file of this name."""
    cases = [
        pytest.param(release, *case.values(), id=f"{release.name}-{case['given'][0]}-{number}")
        for release in releases_with(name)
        for number, case in enumerate(stored(release, name))
    ]
    return pytest.mark.parametrize(("release", "given", "result"), cases)


def each_file(name):
    """The files that every release's index of this name lists."""
    cases = [
        pytest.param(release, *entry, id=f"{release.name}-{entry[0]}")
        for release in releases_with(name)
        for entry in stored(release, name).items()
    ]
    return pytest.mark.parametrize(("release", "name", "result"), cases)


each_release = pytest.mark.parametrize("release", releases_with("names"), ids=lambda r: r.name)


@each("playthroughs")
def test_a_seed_and_actions_give_the_same_games(release, given, result):
    assert recording.playthrough(*given) == result


@each("batches")
def test_a_seed_and_actions_give_the_same_batches(release, given, result):
    assert recording.batch_playthrough(*given) == result


@each("games")
def test_agents_and_stored_weights_play_the_same_moves(release, given, result, monkeypatch):
    monkeypatch.chdir(release)
    agent, env_id, options = given
    played = recording.games(*given)
    may_improve = agent.startswith("search") and not ("=0,scorer" in agent or "evaluation" in agent)
    if may_improve or given in RETRAINED:
        # Its moves may change. It still finishes its games, and the old moves do what they did.
        assert all(ended for _, ended in replay(env_id, options, played["moves"]))
        seen = [part for parts, _ in replay(env_id, options, result["moves"]) for part in parts]
        assert recording.digest(seen) == result["seen"]
        return
    if played != result and ("ppo" in agent or agent == "policy"):
        # Rounding chooses between equal moves, and it differs from one processor to another.
        played, result = (
            [sorted(game.split()) for game in each["moves"]] for each in (played, result)
        )
    assert played == result


def replay(env_id, options, games):
    """For each game, what the environment returns, and whether an agent has no more to play."""
    env = recording.make(env_id, options)
    for deal, moves in enumerate(games):
        env.reset(options={"deal": deal})
        seen, ended = [], False
        for move in moves.split():
            observation, reward, *endings, info = env.step(env.unwrapped.action_id(move))
            assert not info["illegal_action"]
            seen += [observation, reward, info["action_mask"], info["is_success"]]
            ended = any(endings)
        concedes = seen and env.unwrapped.game.forward_rules != env.unwrapped.game
        yield seen, ended or concedes


def test_the_solver_gives_the_same_verdicts():
    assert [solve(deal).verdict for deal in range(8)] == stored(FIRST, "verdicts")


@each("states")
def test_saved_states_play_on(release, given, result):
    assert recording.from_state(*given) == result


@each("positions")
def test_position_texts_play_on(release, given, result):
    assert recording.from_position(*given) == result


@each_file("pickles")
def test_pickled_environments_play_on(release, name, result):
    wrapped, envs = pickle.loads((release / f"{name}.pickle").read_bytes())
    assert [recording.play_on(wrapped.env, [], 60), recording.play_batch_on(envs)] == result
    assert wrapped.reset()[0] in wrapped.observation_space


@pytest.mark.parametrize("path", sorted(FIRST.glob("deals-*")), ids=lambda path: path.name)
def test_klondikes_deal_files_read_back(path):
    assert list(map(deal_text, read_deals(path))) == [deal_text(0), deal_text(17)]


@each("deal-files")
def test_deal_files_read_back(release, given, result):
    name, env_id, format = given
    assert read_deals(release / name, recording.make(env_id, {}).unwrapped.game, format) == result


def test_a_users_value_network_opens_whole_and_guides_the_search():
    archive = read_archive(SECOND / "judge.npz")
    with np.load(SECOND / "judge.npz") as file:
        names = file.keys() - {"description"}
        assert names and all((archive.arrays[name] == file[name]).all() for name in names)
    own, usual = (
        recording.games(f"search:rollouts=100{option}", "KlondikeForward-v0", {})
        for option in (f",value_network={SECOND / 'judge.npz'}", "")
    )
    assert all(own["moves"]) and own != usual


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*net_arch")
@each_file("models")
def test_sb3_files_load_play_the_same_moves_and_learn_on(release, name, result):
    from sb3_contrib import MaskablePPO

    env_id, moves = result.values()
    algorithm, env = MaskablePPO, learning.SolitaireVecEnv(env_id, 4)
    if name == "dqn":
        algorithm, env = learning.MaskedDQN, learning.MaskedDQN.with_masks(env)
    assert recording.model_moves(algorithm.load(release / f"{name}.zip"), env_id) == moves
    model = algorithm.load(release / f"{name}.zip", env)
    assert model.learn(64, reset_num_timesteps=False).num_timesteps == 128


def history(run):
    lines = (run / "progress.csv").read_text(encoding="utf-8-sig").splitlines()
    return [line.split(",")[:3] for line in lines]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "more", "steps"),
    [
        ("0.1.0/ppo-run", {}, 512),
        ("0.1.0/dqn-run", {"steps": 10_368}, 10_368),
        ("0.1.0/mlp-run", {"steps": 256}, 456),
        ("0.2.0/group", {"steps": 256}, 256),
        ("0.2.0/reinforce-run", {"steps": 1500}, 1500),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_runs_resume_with_their_history(name, more, steps, tmp_path):
    folder = shutil.copytree(RELEASES / name, tmp_path / "run")
    before = {path.parent: history(path.parent) for path in folder.rglob("progress.csv")}
    learning.train(folder, resume=True, **more)
    assert len(before) == (2 if "group" in name else 1)
    for run, rows in before.items():
        after = history(run)
        assert after[: len(rows)] == rows
        assert int(rows[-1][0]) < steps <= int(after[-1][0]) < steps + 500
        env_id = json.loads((run / "config.json").read_text())["env_id"]
        assert make_agent(run, recording.make(env_id.removeprefix("Solitaire/"), {}))


def outcomes(folder):
    _, records = read_records(folder)
    return {(r.agent, r.deal): (r.result, r.moves) for r in records if r.agent}


@each_release
@pytest.mark.parametrize("name", ["finished-bench", "unfinished-bench"])
def test_benchmarks_open_and_finish(release, name, tmp_path, monkeypatch):
    monkeypatch.chdir(release)
    folder = shutil.copytree(release / name, tmp_path / name)
    whole, before = outcomes(release / "finished-bench"), outcomes(folder)
    assert before and (before == whole) == (name == "finished-bench")
    if release == FIRST:
        summary = bench("KlondikeForward-v0", ["heuristic", "random"], 4, folder, winnable=True)
    else:
        summary = bench("Golf-v0", stored(release, "entrants"), 3, folder)
    assert outcomes(folder) == whole
    assert summary.reused == len(before)
    released = stored(release, "finished-bench/summary")
    assert summary.verdicts == released["verdicts"]
    for now, then in zip(summary.as_json()["agents"], released["agents"], strict=True):
        del then["seconds_per_game"]
        assert {key: now[key] for key in then} == then


def test_stored_results_are_compared(tmp_path):
    names = ["0.1.0/finished-bench", "0.1.0/ppo-run", "0.2.0/finished-bench", "0.2.0/group"]
    table = compare([shutil.copytree(RELEASES / name, tmp_path / name) for name in names])
    assert all(word in table for word in ("random", "ppo-run", "own", "group", "Golf"))


def table_client(**flags):
    from starlette.testclient import TestClient

    from solitaire_agents.web.opening import open_table

    return TestClient(open_table(**flags), "http://127.0.0.1")


def test_a_persons_unfinished_game_carries_on(tmp_path):
    folder = shutil.copytree(SECOND / "baseline", tmp_path / "baseline")
    client, turn = table_client(record=folder, player="me"), {"game": "Golf-v0"}
    assert "Golf-v0" in recording.reply(client, "baseline/about", turn)["text"]
    assert recording.reply(client, "baseline", turn)["baseline"]["at"] == [1, 2]
    assert recording.reply(client, "baseline", turn | {"at": [1, 2]})["status"] == "conceded"
    games = [r.moves for r in read_records(folder)[1] if r.agent == "me"]
    assert list(map(list, games)) == [["draw"], ["draw", "draw"]]


@each("routes")
def test_the_server_takes_the_same_requests(release, given, result):
    """A reply may gain fields and change its wording."""
    route, body = given
    now = recording.reply(table_client(), route, body)
    assert now.keys() >= result.keys()
    if route == "setup":
        assert set(now["games"]) >= set(result["games"])
    elif route == "view":
        assert (now["status"], now["moves"]) == (result["status"], result["moves"])
        assert set(now["legal"]) >= set(result["legal"])
        assert now["sitting"].items() >= result["sitting"].items()
    elif route == "position":
        game = recording.make(body["game"], body["options"]).unwrapped.game
        assert (game.position_state(now["text"], 0) == game.position_state(result["text"], 0)).all()
    elif route == "refusal":
        assert now["reason"]
    else:
        assert now["answer"].keys() >= result["answer"].keys()
        assert now["answer"]["hints"][0].keys() >= result["answer"]["hints"][0].keys()
        if body["kind"] == "move":
            assert now["answer"]["hints"][0]["move"] == result["answer"]["hints"][0]["move"]


def calls(arguments):
    """The shortest and the longest calls, by place and by name, with the public arguments."""
    words = [word for word in arguments.split(", ") if word and not word.startswith("_")]
    star = next((i for i, word in enumerate(words) if word.startswith("*")), len(words))
    slash = words.index("/") if "/" in words else 0
    names = [word for word in words[slash:] if word[0] not in "*/"]
    placed = [word for word in words[:star] if word != "/"]
    yield words[:slash], {word.rstrip("="): 0 for word in names}
    yield words[:slash], {word: 0 for word in names if not word.endswith("=")}
    yield placed, {word.rstrip("="): 0 for word in names if word not in placed}


@pytest.mark.slow
@each_release
def test_public_names_take_the_same_arguments(release):
    broken = []
    for name, arguments in stored(release, "names").items():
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


@each_release
def test_commands_take_the_same_flags(release):
    now = recording.command_lines()
    for command, flags in stored(release, "commands").items():
        assert set(flags) <= set(now[command]), command
