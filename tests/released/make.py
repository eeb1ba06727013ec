"""Made the files in `0.1.0/`. They are never made again with later code.

With the release's `envs` and `agents` on PYTHONPATH: python -m tests.released.make
"""

import contextlib
import inspect
import json
import os
import pickle
import pkgutil
import shutil
import zipfile
from importlib import import_module
from pathlib import Path

import gymnasium as gym
from sb3_contrib import MaskablePPO

from solitaire_agents import bench, learning, solve
from solitaire_agents.cli import app
from solitaire_envs import deal_text, env_ids, with_mask, write_deals
from tests.released import recording
from tests.released.recording import RELEASE

IDS = [name.removeprefix("Solitaire/") for name in env_ids()]
FORWARD, DRAW_ONE = "KlondikeForward-v0", "KlondikeForwardDrawOne-v0"
SHORT = {"max_episode_steps": 40}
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
TINY = {"width": 4, "games": 16, "rollout_steps": 4, "batch_size": 32, "validation_deals": 8}


def cases(function, rows):
    return [{"given": row, "result": function(*row)} for row in rows]


def store(name, value):
    Path(f"{name}.json").write_text(json.dumps(value, indent=1) + "\n")


def stop_at(limit):
    def stop(done, total):
        if done >= limit:
            raise KeyboardInterrupt

    return stop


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


def make_models():
    moves = {}
    for name, algorithm, policy, env_id, options in (
        ("structured", MaskablePPO, learning.StructuredPolicy, DRAW_ONE, {}),
        ("plain", MaskablePPO, learning.PlainPolicy, "Crossword-v0", {"net_arch": [8]}),
        ("dqn", learning.MaskedDQN, learning.MaskedQPolicy, "Crossword-v0", {}),
    ):
        own = {"buffer_size": 100, "learning_starts": 0}
        if algorithm is MaskablePPO:
            own = {"n_steps": 16, "rollout_buffer_class": learning.ByteMaskBuffer}
        env, shape = learning.SolitaireVecEnv(env_id, 4), {"width": 4, **options}
        model = algorithm(policy, env, seed=0, policy_kwargs=shape, **own).learn(64)
        model.save("whole.zip")
        with (
            zipfile.ZipFile("whole.zip") as whole,
            zipfile.ZipFile(f"{name}.zip", "w", zipfile.ZIP_DEFLATED) as kept,
        ):
            for member in sorted(set(whole.namelist()) - {"system_info.txt"}):
                kept.writestr(member, whole.read(member))
        Path("whole.zip").unlink()
        moves[name] = {"env_id": env_id, "moves": recording.model_moves(model, env_id)}
    store("models", moves)


def make_positions():
    states, pickles = [], {}
    for name, env_id in (("klondike", "Klondike-v0"), ("crossword", "Crossword-v0")):
        options = {"deals": [1, deal_text(2), 3], **SHORT}
        env = recording.make(env_id, options)
        envs = gym.make_vec(f"Solitaire/{env_id}", 3, **SHORT)
        envs.reset(seed=1)
        recording.play_on(env, env.reset(seed=1)[0], 10)
        recording.play_batch_on(envs, 10)
        wrapped = with_mask(env, "torchrl")
        Path(f"{name}.pickle").write_bytes(pickle.dumps((wrapped, envs)))
        pickles[name] = [recording.play_on(env, [], 60), recording.play_batch_on(envs)]
    for env_id, options in VARIANTS:
        env = recording.make(env_id, options)
        recording.play_on(env, env.reset(seed=2)[0], 12)
        state = env.unwrapped.get_state()
        env.reset(seed=3)
        after = recording.play_on(env, env.unwrapped.set_state(state), 30)
        states.append({"given": [env_id, options, " ".join(map(str, state))], "result": after})
    store("states", states)
    store("pickles", pickles)


def public_names():
    names = ["solitaire_agents.cli:main"]
    for package in map(import_module, ("solitaire_envs", "solitaire_agents")):
        found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
        for module in [package.__name__, *(m.name for m in found if "__main__" not in m.name)]:
            names += [f"{module}:{name}" for name in getattr(import_module(module), "__all__", ())]
    for name in list(names):
        value = pkgutil.resolve_name(name)
        if inspect.isclass(value) and value.__module__.startswith("solitaire"):
            names += [f"{name}.{member}" for member in vars(value) if not member.startswith("_")]
    return {name: recording.arguments(name) for name in names}


if __name__ == "__main__":
    RELEASE.mkdir()
    os.chdir(RELEASE)
    store("names", public_names())
    store("commands", recording.command_lines())
    store("playthroughs", cases(recording.playthrough, [(*row, 7) for row in VARIANTS]))
    store("batches", cases(recording.batch_playthrough, [(*row, 2**40) for row in BATCHES]))
    store("verdicts", [solve(deal).verdict for deal in range(8)])
    for form, suffix in (("text", "txt"), ("csv", "csv"), ("solvitaire", "json")):
        write_deals(f"deals-{form}.{suffix}", [0, 17], format=form)
    write_deals("deals-klondike-solver.txt", [0, 17], format="klondike-solver")
    make_positions()
    make_runs()
    make_benchmarks()
    make_models()
    store("games", cases(recording.games, PLAYERS))
    # These are only ever written, and the logs' names tell of the machine.
    for pattern in ("*/.lock", "*/curve.png", "*/report.html", "*/tensorboard"):
        for path in Path().glob(pattern):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
