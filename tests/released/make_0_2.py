"""Made the files in `0.2.0/`. They are never made again with later code.

With the release's `envs` and `agents` on PYTHONPATH: python -m tests.released.make_0_2
"""

import contextlib
import shutil
from pathlib import Path

from solitaire_agents import bench, learning
from solitaire_envs import deal_text, env_ids, make_game, write_deals
from tests.released import making, recording
from tests.released.making import SHORT, TINY, cases, stop_at, store

NAMES = [name.removeprefix("Solitaire/") for name in env_ids()]
IDS = [name for name in NAMES if not name.startswith(("Klondike", "Crossword"))]
GOLF, PYRAMID, FREECELL = "Golf-v0", "Pyramid-v0", "FreeCellForward-v0"
SPIDER, KLONDIKE = "SpiderForwardOneSuit-v0", "KlondikeForward-v0"
DRAW_ONE = "KlondikeForwardDrawOne-v0"
VARIANTS = [(env_id, {}) for env_id in IDS] + [
    (GOLF, {"wrap": True, "reward": "win"}),
    (GOLF, {"queens_on_kings": False, "thoughtful": True}),
    (PYRAMID, {"passes": 1}),
    (PYRAMID, {"passes": None, "clear_all": True, "thoughtful": True, **SHORT}),
    ("FreeCell-v0", {"cells": 2, "deals": ["ms617", 3], **SHORT}),
    (FREECELL, {"cells": 3, "patience": 4}),
    ("SpiderOneSuit-v0", {"relaxed": True, "thoughtful": True, **SHORT}),
    ("SpiderForwardTwoSuits-v0", {"relaxed": True, "patience": 4}),
]
BATCHES = VARIANTS + [
    (env_id, {"autoreset_mode": mode, **SHORT})
    for env_id in (GOLF, PYRAMID, FREECELL, SPIDER)
    for mode in ("SameStep", "Disabled")
]
POSITIONS = [
    *[(env_id, {}) for env_id in (GOLF, PYRAMID, "FreeCell-v0", FREECELL, "Spider-v0", SPIDER)],
    *[(env_id, {}) for env_id in ("Klondike-v0", DRAW_ONE, "Crossword-v0")],
    ("Klondike-v0", {"passes": 3}),
    ("Klondike-v0", {"thoughtful": True}),
]
DEAL_FILES = [
    ("Klondike-v0", "pysol", None),
    ("Klondike-v0", "stock-last-first", "stock-last-first"),
    ("FreeCell-v0", "fc-solve", None),
    ("SpiderTwoSuits-v0", "csv", None),
]
# A user's weights for each set of move features that is new. They hold the order of its rows.
WEIGHTS = {
    "golf": (GOLF, 1),
    "freecell": (FREECELL, 1),
    "spider": (SPIDER, 1),
    "klondike-3": (KLONDIKE, 3),
    "klondike-4": (DRAW_ONE, 4),
}
LONG = {"max_episode_steps": 150}
PLAYERS = [
    *[(agent, env_id, LONG) for agent in ("heuristic", "policy") for env_id in IDS],
    *[("policy", env_id, {}) for env_id in (KLONDIKE, DRAW_ONE, "Crossword-v0")],
    ("policy", KLONDIKE, {"passes": 3}),
    *[("random", env_id, SHORT) for env_id in (GOLF, SPIDER)],
    *[(f"RELEASE/{name}.npz", env_id, SHORT) for name, (env_id, _) in WEIGHTS.items()],
    ("RELEASE/reinforce-run", PYRAMID, {}),
    ("RELEASE/group/seed-1", GOLF, {}),
    ("search:positions=50,evaluation=RELEASE/evaluation.npz", SPIDER, SHORT),
]
DOCUMENTED = [f"solitaire_envs.render:{name}" for name in ("Card", "Label", "Pile", "Scene")]
ENTRANTS = {"heuristic": "heuristic", "group": "group", "own": "tests.released.recording:first"}
SITTING = {"game": "Klondike-v0", "options": {"draw": 1}, "deal": "0", "moves": ["AC>F", "draw"]}
REQUESTS = [
    ("setup", None),
    ("view", SITTING),
    ("view", {"game": "FreeCell-v0", "deal": "ms617"}),
    ("position", SITTING),
    ("refusal", {"table": SITTING, "source": [7, 0], "target": [8, 0]}),
    ("ask", {"kind": "move", "agent": "heuristic", "sitting": SITTING, "tab": "a"}),
    ("ask", {"kind": "hint", "agent": "policy", "sitting": SITTING}),
]


def make_positions():
    rows = []
    for env_id, options in POSITIONS:
        env = making.under_way(env_id, options)
        rows.append((env_id, options, str(env.game.board(env.game.observe(env.get_state())[0]))))
    store("positions", cases(recording.from_position, rows))


def make_deal_files():
    files = []
    for env_id, form, read_as in DEAL_FILES:
        game, name = make_game(f"Solitaire/{env_id}"), f"deals-{form}.txt"
        deals = [game.deal_text(0), game.deal_text(17)]
        write_deals(name, deals, form, game)
        files.append({"given": [name, env_id, read_as], "result": deals})
    store("deal-files", files)


def make_pickles():
    games = {"golf": GOLF, "pyramid": PYRAMID, "freecell": FREECELL, "spider": SPIDER}
    pools = {"freecell": [1, "ms2", deal_text(3)]}
    making.pickles({name: (env_id, pools.get(name, [1, 2])) for name, env_id in games.items()})


def make_runs():
    small = {"width": 4, "games": 4, "tries": 2, "validation_deals": 8, "checkpoint_steps": 500}
    learning.train("reinforce-run", PYRAMID, algo="reinforce", steps=1000, **small)
    learning.train("group", GOLF, seeds=[0, 1], policy="mlp", steps=128, **TINY)
    for name, (env_id, features) in WEIGHTS.items():
        run = learning.train("spare", env_id, steps=64, features=features, **TINY)
        Path(run, "best.npz").rename(f"{name}.npz")
        shutil.rmtree(run)


def make_value_networks():
    from solitaire_agents.games.spider import self_play
    from solitaire_agents.learning import judging

    self_play.main(Path("evaluation.npz"), suits=1, games=4)
    judging.main(Path("judge.npz"), KLONDIKE, games=128)


def make_benchmarks():
    from starlette.testclient import TestClient

    from solitaire_agents.web.opening import open_table

    store("entrants", ENTRANTS)
    bench(GOLF, ENTRANTS, 3, "finished-bench")
    with contextlib.suppress(KeyboardInterrupt):
        bench(GOLF, ENTRANTS, 3, "unfinished-bench", on_progress=stop_at(2))
    bench(GOLF, ["heuristic"], 2, "baseline")
    client = TestClient(open_table(record=Path("baseline"), player="me"), "http://127.0.0.1")
    for at, move in (((0, 0), "draw"), ((0, 1), None), ((1, 0), "draw"), ((1, 1), "draw")):
        client.post("/api/baseline", json={"game": GOLF, "at": at, "move": move}).raise_for_status()
    client = TestClient(open_table(), "http://127.0.0.1")
    store("routes", cases(lambda *request: recording.reply(client, *request), REQUESTS))


def make_models():
    from sb3_contrib import MaskablePPO

    making.models([("structured", MaskablePPO, learning.StructuredPolicy, PYRAMID, {})])


if __name__ == "__main__":
    with making.folder("0.2.0"):
        making.interface(DOCUMENTED)
        making.playthroughs(VARIANTS, BATCHES)
        making.states(VARIANTS)
        make_positions()
        make_deal_files()
        make_pickles()
        make_runs()
        make_value_networks()
        make_benchmarks()
        make_models()
        store("games", cases(recording.games, PLAYERS))
