"""Playing a benchmark's games. This is what runs in the workers."""

import hashlib
import threading
import time
from typing import Any, NamedTuple

import gymnasium as gym

from solitaire_agents.agent import Agent
from solitaire_agents.benchmark.records import Record
from solitaire_agents.catalog import make_agent
from solitaire_agents.environments import make_env, unwrap
from solitaire_envs import Deal, Game, SolitaireEnv, deal_text

MOST_ILLEGAL_IN_A_ROW = 20

_local = threading.local()  # Dask workers run tasks on several threads


class Task(NamedTuple):
    token: str
    """The same for the tasks of one call of `bench`, which may share environments and agents."""
    env_id: str
    options: dict[str, Any]
    seed: int
    label: str | None
    """The agent as the user named it, or None for the solver's verdicts."""
    agent: str
    deals: list[tuple[int, Deal]]


def game_seed(seed: int, deal: Deal) -> int:
    """An agent's seed for one game: independent of who plays it, where, and in what order."""
    return int.from_bytes(hashlib.sha256(f"{seed} {deal_text(deal)}".encode()).digest()[:4])


def run_task(task: Task) -> list[Record]:
    if getattr(_local, "token", None) != task.token:
        _local.env, _local.agents = make_env(task.env_id, task.options), {}
        _local.token = task.token
        # Loads the kernels, so that the first game's time is like any other's.
        _local.env.step(_local.env.reset()[1]["action_mask"].argmax())
    if task.label is None:
        return [_verdict(unwrap(_local.env).game, number, deal) for number, deal in task.deals]
    return [_play(task, _local.env, number, deal) for number, deal in task.deals]


def _fresh_agent(task: Task, env: gym.Env[Any, Any], deal: Deal) -> Agent:
    agent: Any = _local.agents.get(task.agent)
    if hasattr(agent, "reseed"):
        agent.reseed(game_seed(task.seed, deal))
    else:
        agent = _local.agents[task.agent] = make_agent(task.agent, env, game_seed(task.seed, deal))
    agent.reset()
    return agent  # type: ignore[no-any-return]


def _play(task: Task, env: gym.Env[Any, Any], number: int, deal: Deal) -> Record:
    inner = unwrap(env)
    observation, _ = env.reset(options={"deal": deal})
    actions: list[int] = []
    result, message, illegal, in_a_row = "", "", 0, 0
    started = time.thread_time()
    try:
        agent = _fresh_agent(task, env, deal)
        started = time.thread_time()  # making an agent is not part of a game
        while not result:
            action = agent.act(observation, inner.action_masks())
            if action is None:
                result = "conceded"
                break
            observation, _, terminated, truncated, info = env.step(action)
            if info["illegal_action"]:
                illegal, in_a_row = illegal + 1, in_a_row + 1
            else:
                actions.append(int(action))
                in_a_row = 0
            if terminated:
                result = "won" if info["is_success"] else "lost"
            elif in_a_row == MOST_ILLEGAL_IN_A_ROW:
                result = "illegal"
                message = f"{in_a_row} illegal moves in a row, the last {inner.action_name(action)}"
            elif truncated:
                result = "truncated"
    except (Exception, SystemExit) as error:
        result, message = "error", f"{type(error).__name__}: {error}"[:500]
        _local.agents.pop(task.agent, None)  # it may be in any state now
    seconds = round(time.thread_time() - started, 6)
    if result == "won" and not wins_on_the_table(inner.game, deal, actions):
        result, message = "error", "the win does not replay under table rules"
    moves = [inner.game.action_names[action] for action in actions]
    return Record(
        task.label, number, deal, result, moves, illegal, inner.scores(), seconds, message
    )


def wins_on_the_table(game: Game, deal: Deal, actions: list[int]) -> bool:
    """Replay `actions` from the deal, one table move at a time."""
    played, table = _referee(game), _referee(game.table_rules)
    played.reset(options={"deal": deal})
    table.reset(options={"deal": deal})
    won = False
    try:
        for action in actions:
            moves = [action]
            if played is not table:
                moves = game.table_moves(played.get_state(), action)
                played.step(action)
            for move in moves:
                won = table.step(move)[4]["is_success"]
    except (ValueError, gym.error.ResetNeeded):
        return False
    return won


def _referee(game: Game) -> SolitaireEnv:
    referees: dict[Game, SolitaireEnv] = vars(_local).setdefault("referees", {})
    if game not in referees:
        referees[game] = SolitaireEnv(game, strict=True)
    return referees[game]


def _verdict(game: Game, number: int, deal: Deal) -> Record:
    from solitaire_agents.games.klondike.solver import solve

    started = time.thread_time()
    solution = solve(deal, game.options["draw"], game.options["passes"])
    seconds = round(time.thread_time() - started, 6)
    return Record(None, number, deal, solution.verdict, list(solution.moves), 0, {}, seconds)
