import csv
import json
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from solitaire_agents import bench, make_agent
from solitaire_agents.benchmark import read_records
from solitaire_agents.benchmark.playing import wins_on_the_table
from solitaire_agents.network.archive import Archive, read_archive, write_archive
from solitaire_envs import deal_text, make_game
from tests.agents import custom_agents
from tests.agents.test_catalog import CROSSWORD
from tests.envs.test_klondike import dead_deal
from tests.support import CLI, ROOT, make, play, wait_for

ENV = "KlondikeForwardDrawOne-v0"
CUSTOM = "tests.agents.custom_agents"


def games(folder):
    """Every record but its time, in a fixed order."""
    return sorted(record._replace(seconds=0) for record in read_records(folder)[1])


def test_results_depend_on_the_seed_alone(tmp_path):
    agents = ["random", "search:rollouts=30", f"{CUSTOM}:Seeded"]
    bench(ENV, agents, 12, tmp_path / "a")
    bench(ENV, agents[::-1], 12, tmp_path / "b", jobs=2)
    bench(ENV, agents, 12, tmp_path / "c", seed=1)
    assert games(tmp_path / "a") == games(tmp_path / "b") != games(tmp_path / "c")


def test_the_files_agree_with_the_records(tmp_path):
    summary = bench(ENV, ["heuristic", "random"], 40, tmp_path, winnable=True)
    header, records = read_records(tmp_path)
    records = list(records)
    won = {
        agent: {r.deal for r in records if r.agent == agent and r.result in ("won", "winnable")}
        for agent in ("heuristic", "random", None)
    }
    assert (header["version"], header["env_id"], header["options"]["draw"]) == (
        3,
        f"Solitaire/{ENV}",
        1,
    )
    assert summary.agents[0].wins == len(won["heuristic"]) > len(won["random"])
    assert summary.agents[0].share_of_winnable.value == len(won["heuristic"]) / len(won[None])
    assert summary.pairs[0].only_first_won == len(won["heuristic"] - won["random"])
    assert json.loads((tmp_path / "summary.json").read_text()) == summary.as_json()
    rows = list(csv.DictReader((tmp_path / "games.csv").read_text("utf-8-sig").splitlines()))
    assert [row["deal"] for row in rows] == [str(deal) for deal in range(40)] * 2


def test_listed_deals_count_even_if_lost_from_the_start():
    summary = bench(
        "Klondike-v0",
        ["random", "solver"],
        [dead_deal(), deal_text(0)],
        options={"thoughtful": True},
    )
    assert summary.references == []
    assert [result.games for result in summary.agents] == [2, 2]
    assert summary.agents[1].sees_hidden_cards
    assert summary.agents[1].results == {"conceded": 1, "won": 1}


def test_a_false_win_does_not_replay(tmp_path):
    bench(ENV, ["heuristic"], 5, tmp_path)
    game, record = (
        make_game(f"Solitaire/{ENV}"),
        next(r for r in games(tmp_path) if r.result == "won"),
    )
    actions = [game.action_id(move) for move in record.moves]
    assert wins_on_the_table(game, record.deal, actions)
    assert not wins_on_the_table(game, record.deal, actions[:-1])
    assert not wins_on_the_table(game, record.deal + 1, actions)


def test_failing_agents_are_reported_and_their_text_stays_text(tmp_path):
    summary = bench(
        ENV, [f"{CUSTOM}:raises_on_aces", f"{CUSTOM}:stubborn", "heuristic"], 4, tmp_path
    )
    raiser, stubborn, sound = summary.agents
    assert raiser.failure[1].startswith("RuntimeError")
    assert (stubborn.failure[0], stubborn.illegal_moves, stubborn.results) == (
        0,
        80,
        {"illegal": 4},
    )
    assert sound.failure is None and sound.wins
    assert "<script>alert" not in (tmp_path / "report.html").read_text()


def test_a_name_like_a_formula_stays_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(CROSSWORD, "=1+1")
    bench("Crossword-v0", ["=1+1"], 1, "out")
    assert (tmp_path / "out/summary.csv").read_text().splitlines()[1].startswith("'=1+1,")
    description, arrays = read_archive("=1+1")
    write_archive(Path("=1+1"), Archive(description, {name: -a for name, a in arrays.items()}))
    with pytest.raises(ValueError, match="its weights"):
        bench("Crossword-v0", ["=1+1"], 1, "out")


@pytest.mark.slow
@pytest.mark.parametrize(("agent", "limit", "cause"), [("dies", None, "3"), ("hangs", 2, "limit")])
def test_a_game_that_ends_or_hangs_its_worker_is_lost_and_the_rest_go_on(agent, limit, cause):
    broken, sound = bench(ENV, [f"{CUSTOM}:{agent}", "random"], 2, jobs=2, time_limit=limit).agents
    assert (broken.results, broken.failure[0]) == ({"error": 2}, 0)
    assert cause in broken.failure[1]
    assert (sound.games, sound.failure) == (2, None)


def test_agents_may_box_their_actions_and_may_not_move_the_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    agents = [f"{CUSTOM}:{name}" for name in ("boxed", "first_legal", "wanders")]
    boxed, plain, wanderer = bench(ENV, agents, 3, "out").agents
    assert (boxed.mean_moves, boxed.failure) == (plain.mean_moves, None)
    assert "CancelledError" in wanderer.failure[1]
    assert (Path.cwd(), len(games(tmp_path / "out"))) == (tmp_path, 9)


def test_a_grown_benchmark_plays_only_the_new_games_and_equals_a_fresh_one(tmp_path):
    assert bench(ENV, ["random"], 5, tmp_path / "a").reused == 0
    agents = {"random": "random", "net": "policy", "rule": custom_agents.first_legal}
    assert bench(ENV, agents, 9, tmp_path / "a").reused == 5
    assert bench(ENV, agents, 9, tmp_path / "a").reused == 27
    bench(ENV, agents, 9, tmp_path / "b")
    assert games(tmp_path / "a") == games(tmp_path / "b")


@pytest.mark.parametrize(
    ("old", "new"), [('"lost"', '"won"'), ('"lost"', '"drawn"'), ('"deal":1,', '"deal":7,')]
)
def test_an_edited_record_is_refused_with_its_line(tmp_path, old, new):
    bench(ENV, ["random"], 2, tmp_path)
    path = tmp_path / "games.jsonl"
    *lines, last = path.read_text().splitlines()
    path.write_text("\n".join([*lines, last, "", ""]))
    assert bench(ENV, ["random"], 2, tmp_path).reused == 2
    path.write_text("\n".join([*lines, last.replace(old, new), ""]))
    with pytest.raises(ValueError, match="line 3"):
        bench(ENV, ["random"], 2, tmp_path)


def test_batched_games_are_those_played_one_at_a_time(tmp_path):
    bench(ENV, ["policy"], 20, tmp_path, options={"max_episode_steps": -1})
    env = make(ENV)
    agent = make_agent("policy", env)
    for record in games(tmp_path):
        assert record.moves == list(
            map(env.unwrapped.action_name, play(agent, env, record.deal)[1])
        )


@pytest.mark.slow
@pytest.mark.parametrize(("how", "jobs"), [(signal.SIGINT, "1"), (signal.SIGKILL, "2")])
def test_the_same_command_carries_on(tmp_path, how, jobs):
    out, agent = tmp_path / "out", f"{CUSTOM}:Slow"
    command = [
        *CLI,
        "bench",
        "--env",
        ENV,
        "--agent",
        agent,
        "--deals",
        "80",
        "--out",
        out,
        "--jobs",
        jobs,
    ]
    with subprocess.Popen(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        wait_for(lambda: (out / "games.jsonl").exists() and len(games(out)) >= 5)
        process.send_signal(how)
        assert b"Traceback" not in process.communicate()[1]  # also waits for the workers to go
    kept = (out / "games.jsonl").read_bytes()
    assert kept.count(b"\n") < 81
    (out / "games.jsonl").write_bytes(kept + b'{"agent":"cut o')
    bench(ENV, [agent], 80, out)
    bench(ENV, [f"{CUSTOM}:Seeded"], 80, tmp_path / "whole")
    assert (out / "games.jsonl").read_bytes().startswith(kept)
    assert [game[1:] for game in games(out)] == [game[1:] for game in games(tmp_path / "whole")]


def test_other_folders_are_refused_and_left_alone(tmp_path):
    bench(ENV, ["random"], 3, tmp_path)
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    for change in [
        {"deals": [5, 6, 7]},
        {"seed": 1},
        {"options": {"passes": 1}},
    ]:
        with pytest.raises(ValueError, match="different benchmark"):
            bench(ENV, out=tmp_path, **{"agents": ["random"], "deals": 3} | change)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before
    (tmp_path / "games.jsonl").write_bytes(before["games.jsonl"] + b"rubbish\n")
    with pytest.raises(ValueError, match="line 5 is not a game record"):
        bench(ENV, ["random"], 3, tmp_path)
    (tmp_path / "games.jsonl").unlink()
    with pytest.raises(ValueError, match="other files"):
        bench(ENV, ["random"], 3, tmp_path)


@pytest.mark.heavy
def test_a_cluster_survives_losing_a_worker(tmp_path):
    distributed = pytest.importorskip("distributed")
    psutil = pytest.importorskip("psutil")
    local = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs=local,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        processes = [psutil.Process(), *psutil.Process().children()]
        listening = {
            c.laddr.ip for p in processes for c in p.net_connections() if c.status == "LISTEN"
        }
        assert listening == {"127.0.0.1"}
        victims = [next(iter(cluster.workers.values())).pid]

        def kill_one(done, total):
            if done >= 10 and victims:
                psutil.Process(victims.pop()).kill()

        address = client.scheduler.address
        bench(ENV, [f"{CUSTOM}:Slow"], 80, tmp_path / "a", scheduler=address, on_progress=kill_one)
    bench(ENV, [f"{CUSTOM}:Seeded"], 80, tmp_path / "b")
    assert not victims
    assert [game[1:] for game in games(tmp_path / "a")] == [
        game[1:] for game in games(tmp_path / "b")
    ]
