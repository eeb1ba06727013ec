"""What the scripts that record a release share. It runs under every release since 0.1.0."""

import contextlib
import inspect
import json
import pickle
import pkgutil
import shutil
import zipfile
from importlib import import_module
from pathlib import Path

import gymnasium as gym

from solitaire_envs import with_mask
from tests.released import recording

SHORT = {"max_episode_steps": 40}
TINY = {"width": 4, "games": 16, "rollout_steps": 4, "batch_size": 32, "validation_deals": 8}


@contextlib.contextmanager
def folder(release):
    """Work in the release's new folder."""
    (recording.RELEASES / release).mkdir()
    with contextlib.chdir(recording.RELEASES / release):
        yield
        tidy()


def tidy():
    """These are only ever written, and the logs' names tell of the machine."""
    for name in (".lock", "curve.png", "report.html", "tensorboard"):
        for path in list(Path().rglob(name)):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def cases(function, rows):
    return [{"given": row, "result": function(*row)} for row in rows]


def store(name, value):
    Path(f"{name}.json").write_text(json.dumps(value, indent=1) + "\n")


def stop_at(limit):
    def stop(done, total):
        if done >= limit:
            raise KeyboardInterrupt

    return stop


def interface(documented=()):
    """`documented` are names that the manual imports, and no `__all__` has."""
    names = ["solitaire_agents.cli:main", *documented]
    for package in map(import_module, ("solitaire_envs", "solitaire_agents")):
        found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
        for module in [package.__name__, *(m.name for m in found if "__main__" not in m.name)]:
            names += [f"{module}:{name}" for name in getattr(import_module(module), "__all__", ())]
    for name in list(names):
        value = pkgutil.resolve_name(name)
        if inspect.isclass(value) and value.__module__.startswith("solitaire"):
            names += [f"{name}.{member}" for member in vars(value) if not member.startswith("_")]
    store("names", {name: recording.arguments(name) for name in names})
    store("commands", recording.command_lines())


def playthroughs(variants, batches):
    store("playthroughs", cases(recording.playthrough, [(*row, 7) for row in variants]))
    store("batches", cases(recording.batch_playthrough, [(*row, 2**40) for row in batches]))


def pickles(games):
    """`games` has an id and a list of deals for each file."""
    played = {}
    for name, (env_id, deals) in games.items():
        env = recording.make(env_id, {"deals": deals, **SHORT})
        envs = gym.make_vec(f"Solitaire/{env_id}", 3, **SHORT)
        envs.reset(seed=1)
        recording.play_on(env, env.reset(seed=1)[0], 10)
        recording.play_batch_on(envs, 10)
        wrapped = with_mask(env, "torchrl")
        Path(f"{name}.pickle").write_bytes(pickle.dumps((wrapped, envs)))
        played[name] = [recording.play_on(env, [], 60), recording.play_batch_on(envs)]
    store("pickles", played)


def under_way(env_id, options):
    env = recording.make(env_id, options)
    recording.play_on(env, env.reset(seed=2)[0], 12)
    return env.unwrapped


def states(variants):
    rows = [(*row, " ".join(map(str, under_way(*row).get_state()))) for row in variants]
    store("states", cases(recording.from_state, rows))


def models(rows):
    from sb3_contrib import MaskablePPO

    from solitaire_agents import learning

    moves = {}
    for name, algorithm, policy, env_id, options in rows:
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
