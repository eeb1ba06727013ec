"""Made the files in `0.1.0/`. They are never made again with later code.

With the release's `envs` and `agents` on PYTHONPATH: python -m tests.released.make_0_1
"""

import contextlib

from sb3_contrib import MaskablePPO

from solitaire_agents import bench, learning, solve
from solitaire_agents.cli import app
from solitaire_envs import deal_text, env_ids, write_deals
from tests.released import making, recording
from tests.released.making import SHORT, TINY, cases, stop_at, store

IDS = [name.removeprefix("Solitaire/") for name in env_ids()]
FORWARD, DRAW_ONE = "KlondikeForward-v0", "KlondikeForwardDrawOne-v0"
VARIANTS = [(env_id, {}) for env_id in IDS] + [
    ("Klondike-v0", {"passes": 3, "reward": "standard"}),
    ("Klondike-v0", {"thoughtful": True, **SHORT}),
    ("KlondikeDrawOne-v0", {"passes": 1, "reward": "vegas"}),
    (FORWARD, {"passes": 3}),
    (FORWARD, {"thoughtful": True, "reward": "win"}),
    (FORWARD, {"deals": [3, 17, 2**40], **SHORT}),
    (DRAW_ONE, {"passes": 1}),
    (DRAW_ONE, {"deals": [deal_text(5), deal_text(6)], **SHORT}),
    ("Crossword-v0", {"spaced_faces": True, "leftovers": True, "reward": "win"}),
    ("CrosswordShuffled-v0", {"leftovers": True}),
]
BATCHES = VARIANTS + [
    (env_id, {"autoreset_mode": mode, **SHORT})
    for env_id in ("Klondike-v0", FORWARD, "Crossword-v0")
    for mode in ("SameStep", "Disabled")
]
PLAYERS = [
    *[(agent, env_id, {}) for agent in ("heuristic", "ppo") for env_id in IDS],
    *[("optimal", env_id, {}) for env_id in IDS if "Crossword" in env_id],
    *[("random", env_id, SHORT) for env_id in ("Klondike-v0", FORWARD, "Crossword-v0")],
    ("heuristic", FORWARD, {"passes": 3}),
    ("search:rollouts=0", DRAW_ONE, {}),
    ("search:rollouts=100", FORWARD, {}),
    ("search:rollouts=0,scorer=RELEASE/scorer.npz", FORWARD, {}),
    ("search:rollouts=0,scorer=RELEASE/scorer.npz", "Klondike-v0", {"passes": 3}),
    ("search:rollouts=100,scorer=RELEASE/scorer.npz", FORWARD, {}),
    ("RELEASE/ppo-run", DRAW_ONE, {}),
    ("RELEASE/ppo-run/best.npz", "KlondikeDrawOne-v0", {}),
    ("RELEASE/dqn-run", "Crossword-v0", {}),
    ("RELEASE/mlp-run", "Crossword-v0", {}),
]
MODELS = [
    ("structured", MaskablePPO, learning.StructuredPolicy, DRAW_ONE, {}),
    ("plain", MaskablePPO, learning.PlainPolicy, "Crossword-v0", {"net_arch": [8]}),
    ("dqn", learning.MaskedDQN, learning.MaskedQPolicy, "Crossword-v0", {}),
]


def make_runs():
    with contextlib.suppress(KeyboardInterrupt):
        stop = stop_at(400)
        settings = TINY | {"steps": 512, "checkpoint_steps": 128}
        learning.train("ppo-run", DRAW_ONE, on_progress=lambda s: stop(*s[1:3]), **settings)
    learning.train("dqn-run", "Crossword-v0", algo="dqn", steps=10_240, **TINY)
    plain = {"policy": "mlp", "imitate": "heuristic", "imitation_steps": 200}
    learning.train("mlp-run", "Crossword-v0", deals=[7, 8], steps=128, **plain, **TINY)
    app(["train-scorer", "scorer.npz", "--games", "3000"], standalone_mode=False)


def make_benchmarks():
    bench(FORWARD, ["heuristic", "random"], 4, "finished-bench", winnable=True)
    with contextlib.suppress(KeyboardInterrupt):
        bench(FORWARD, ["heuristic", "random"], 4, "unfinished-bench", on_progress=stop_at(6))


if __name__ == "__main__":
    with making.folder("0.1.0"):
        making.interface()
        making.playthroughs(VARIANTS, BATCHES)
        store("verdicts", [solve(deal).verdict for deal in range(8)])
        for form, suffix in (("text", "txt"), ("csv", "csv"), ("solvitaire", "json")):
            write_deals(f"deals-{form}.{suffix}", [0, 17], format=form)
        write_deals("deals-klondike-solver.txt", [0, 17], format="klondike-solver")
        pool = [1, deal_text(2), 3]
        making.pickles({"klondike": ("Klondike-v0", pool), "crossword": ("Crossword-v0", pool)})
        making.states(VARIANTS)
        make_runs()
        make_benchmarks()
        making.models(MODELS)
        store("games", cases(recording.games, PLAYERS))
