"""An Inspect task: a model plays whole games, and is scored by its wins and its progress.

inspect eval examples/inspect_task.py --model PROVIDER/MODEL -T game=Golf-v0 -T deals=20
"""

import gymnasium as gym
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, get_model
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver

from solitaire_envs import as_text


@task
def solitaire(game: str = "KlondikeForward-v0", deals: int = 100, tries: int = 5) -> Task:
    samples = [Sample(f"Deal {deal}", metadata={"deal": deal}) for deal in range(deals)]
    return Task(samples, solver=play(f"Solitaire/{game}", tries), scorer=outcome())


@solver
def play(env_id: str, tries: int) -> Solver:
    """The whole game is one conversation. `tries` refused replies in a row lose it."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        env = as_text(gym.make(env_id))
        text, info = env.reset(options={"deal": state.metadata["deal"]})
        state.messages, refused, over = [], 0, False
        while not over and refused < tries:
            # Stored first, because one of Inspect's limits may end the game at any request.
            state.store.set("progress", env.unwrapped.scores()["progress"])
            state.messages.append(ChatMessageUser(content=text))
            state.output = await get_model().generate(state.messages)
            state.messages.append(state.output.message)
            text, _, terminated, truncated, info = env.step(state.output.completion)
            refused = refused + 1 if info["illegal_action"] else 0
            over = terminated or truncated
        state.store.set("progress", env.unwrapped.scores()["progress"])
        state.store.set("won", info["is_success"])
        return state

    return solve


@scorer(metrics={"won": [mean(), stderr()], "progress": [mean(), stderr()]})
def outcome() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        return Score(value={name: float(state.store.get(name, 0)) for name in ("won", "progress")})

    return score
