"""What a release does, as plain data. The `make_` scripts store it for the tests to compare with.

This file runs under the releases too, so it imports only what 0.1.0 has.
"""

import hashlib
import inspect
import json
import random
from pathlib import Path
from pkgutil import resolve_name

import gymnasium as gym
import numpy as np
import typer

from solitaire_agents import make_agent
from solitaire_agents.cli import app

RELEASES = Path(__file__).parent


def digest(values):
    total = hashlib.sha256()
    for value in values:
        total.update(np.asarray(value, "<f8").tobytes())
    return total.hexdigest()[:16]


def make(env_id, options):
    return gym.make(f"solitaire_envs:Solitaire/{env_id}", **options)


def choose(rng, mask):
    """A legal action or, now and then, any action."""
    choices = np.flatnonzero(mask) if rng.random() < 0.95 else range(len(mask))
    return int(choices[int(rng.random() * len(choices))])


def play_on(env, observation, steps=200):
    """Random play from where `env` stands, through resets."""
    rng, seen, moves, deals = random.Random(0), [observation], [], []
    for _ in range(steps):
        action = choose(rng, env.unwrapped.action_masks())
        *outcome, info = env.step(action)
        seen += [*outcome, info["action_mask"], info["illegal_action"], info["is_success"]]
        seen.append(list(env.unwrapped.scores().values()))
        moves.append(env.unwrapped.action_name(action))
        if any(outcome[2:]):
            observation, info = env.reset()
            seen += [observation, info["action_mask"]]
            deals.append(str(info["deal"]))
    return {"moves": " ".join(moves), "deals": " ".join(deals), "seen": digest(seen)}


def playthrough(env_id, options, seed):
    env = make(env_id, options)
    observation, info = env.reset(seed=seed)
    return {"first deal": str(info["deal"]), **play_on(env, observation)}


def from_state(env_id, options, words):
    env = make(env_id, options)
    env.reset(seed=3)
    return play_on(env, env.unwrapped.set_state(np.array(words.split(), np.int64)), 30)


def from_position(env_id, options, text):
    env = make(env_id, options)
    return play_on(env, env.reset(seed=3, options={"position": text})[0], 30)


def play_batch_on(envs, steps=120):
    rng, seen = random.Random(0), []
    for _ in range(steps):
        *outcome, info = envs.step(np.array([choose(rng, mask) for mask in envs.action_masks()]))
        seen += [*outcome, info["action_mask"], info["illegal_action"], info["is_success"]]
        seen += [last for last in info.get("final_obs", ()) if last is not None]
        ended = outcome[2] | outcome[3]
        if envs.autoreset_mode.value == "Disabled" and ended.any():
            seen.append(envs.reset(options={"reset_mask": ended})[0])
    return digest(seen)


def batch_playthrough(env_id, options, seed):
    envs = gym.make_vec(f"solitaire_envs:Solitaire/{env_id}", 5, **options)
    observations, info = envs.reset(seed=seed)
    deals = " ".join(map(str, info["deal"]))
    return {"deals": deals, "first": digest([observations]), "seen": play_batch_on(envs)}


def games(agent, env_id, options, deals=2):
    """An agent's moves on the first deals, and a digest of all that the environment returned.

    `RELEASE` in the agent's name is the current folder.
    """
    env, lines, seen = make(env_id, options), [], []
    for deal in range(deals):
        player = make_agent(agent.replace("RELEASE", str(Path.cwd())), env, deal)
        observation, _ = env.reset(options={"deal": deal})
        player.reset()
        moves, over = [], False
        while not over:
            action = player.act(observation, env.unwrapped.action_masks())
            if action is None:
                break
            observation, reward, terminated, truncated, info = env.step(action)
            seen += [observation, reward, info["action_mask"], info["is_success"]]
            moves.append(env.unwrapped.action_name(action))
            over = terminated or truncated
        lines.append(" ".join(moves))
    return {"moves": lines, "seen": digest(seen)}


def model_moves(model, env_id):
    """An SB3 model's greedy moves on deal 0."""
    env = make(env_id, {"max_episode_steps": 40})
    (observation, info), moves, over = env.reset(options={"deal": 0}), [], False
    while not over:
        action, _ = model.predict(observation, action_masks=info["action_mask"], deterministic=True)
        observation, _, terminated, truncated, info = env.step(action)
        moves.append(env.unwrapped.action_name(action))
        over = terminated or truncated
    return " ".join(moves)


def first(observation, mask):
    """A user's own agent."""
    return int(mask.argmax())


def reply(client, route, body):
    """What the table's server answers, after any lines about its progress."""
    path = f"/api/{route}"
    response = client.get(path) if body is None else client.post(path, json=body)
    assert response.status_code == 200, response.text
    return json.loads(response.text.splitlines()[-1])


def arguments(name):
    """A callable's arguments as in its definition, with `=` after each that has a default."""
    value = resolve_name(name)
    if not inspect.isroutine(value) and not inspect.isclass(value):
        value = getattr(value, "py_func", None)
    try:
        parameters = inspect.signature(value).parameters.values()
    except (TypeError, ValueError):
        return None
    bare = [
        p.replace(annotation=p.empty, default=p.default is p.empty and p.empty) for p in parameters
    ]
    return str(inspect.Signature(bare)).replace("=False", "=").strip("()")


def command_lines():
    """Each subcommand's flags, and the places of its arguments."""
    commands = {}
    for name, command in typer.main.get_command(app).commands.items():
        places = sum(p.param_type_name == "argument" for p in command.params)
        flags = [word for p in command.params for word in p.opts + p.secondary_opts]
        commands[name] = [word for word in flags if word.startswith("-")]
        commands[name] += [f"argument {place + 1}" for place in range(places)]
    return commands
