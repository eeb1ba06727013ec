"""Spider's fair search, and a solver that uses it to look for wins."""

import heapq
from collections import deque
from itertools import count

import numpy as np

from solitaire_agents.agent import checked_inputs, read_state
from solitaire_agents.engine.compiling import announced
from solitaire_agents.games.spider import lines
from solitaire_agents.games.spider.evaluation import ROWS
from solitaire_agents.kit import OnProgress, Outcome
from solitaire_agents.network.archive import read_archive
from solitaire_agents.network.catalog import shipped_archive
from solitaire_agents.network.lanes import WIDTH
from solitaire_agents.network.table import aligned
from solitaire_agents.planning import exhaustive
from solitaire_envs.arrays import Bools, Bytes, Floats, Words
from solitaire_envs.game import STATUS, WON
from solitaire_envs.spider import Spider, rules
from solitaire_envs.spider.state import FACE_DOWN, STOCK
from solitaire_envs.support.checks import whole_number

DEFAULT_POSITIONS = 20_000
_SOLVER_POSITIONS, _SOLVER_LINES = 1000, 4


class _Planner:
    def __init__(self, weights: Floats, positions: int) -> None:
        self._tree, self._positions = lines.new_tree(aligned(weights), positions), positions
        self._line = np.zeros(lines.MOST_DEPTH + 1, np.int64)

    def best_lines(self, state: Words, mask: Bools, most: int) -> list[tuple[float, list[int]]]:
        tree, found = self._tree, []
        queue = lines.search(tree, state, mask, self._positions)
        for _ in range(min(most, tree.sizes[queue])):
            node, value = lines.pop(tree, queue)
            found.append((value, self._line[: lines.trace(tree.nodes, node, self._line)].tolist()))
        return found

    @property
    def visited(self) -> int:
        return int(self._tree.sizes[lines.NODES])


class LineSearch:
    """Plays the best line up to the next shown card, among `positions` or a few more."""

    def __init__(
        self,
        game: Spider,
        seed: int | None,
        positions: int = DEFAULT_POSITIONS,
        evaluation: str | None = None,
    ) -> None:
        archive = (
            read_archive(str(evaluation)) if evaluation else shipped_archive("evaluation", game)
        )
        weights = archive.arrays.get("table", np.empty(0))
        if weights.shape != (ROWS, WIDTH):
            raise ValueError(f"{evaluation} is not an evaluation of Spider's positions")
        self._game, self.fingerprint = game, f"{archive.digest()} {positions}"
        self._planner = _Planner(weights, whole_number("positions", positions, 1, 1_000_000))
        self._plan: deque[int] = deque()
        self._expected = b""
        with announced("the search"):
            self.act(*game.observe(game.deal_state(0)))
        self.reset()

    def reseed(self, seed: int | None) -> None:
        pass

    def reset(self) -> None:
        self._plan.clear()

    def act(self, observation: Bytes, mask: Bools) -> int:
        game = self._game
        observation, actions = checked_inputs(game, observation, mask)
        state = read_state(game, observation)
        allowed = game.observe(state)[1] & np.asarray(mask, np.bool_)
        if not (self._plan and allowed[self._plan[0]] and observation.tobytes() == self._expected):
            found = self._planner.best_lines(state, allowed, 1)
            self._plan = deque(found[0][1] if found else ())
        if not self._plan:
            return int(actions[0])
        rules.play(state, self._plan[0])
        self._expected = game.observe(state)[0].tobytes()
        return self._plan.popleft()


def decide(game: Spider, state: Words, budget: int, on_progress: OnProgress | None) -> Outcome:
    """Follow the best lines, going back where they fail. Only small games are refuted."""
    outcome = exhaustive.search(game, state, max(1, budget // 100), on_progress)
    if outcome.verdict == "unwinnable" or 0 < len(outcome.actions) < 200:
        return outcome
    forward, spent, order, seen = game.forward_rules, outcome.positions, count(), set[bytes]()
    planner = _Planner(shipped_archive("evaluation", forward).arrays["table"], _SOLVER_POSITIONS)
    # A queue for each count of rows left. They take turns, so that no dead end takes all the time.
    queues: list[list[tuple[float, int, Words, tuple[int, ...]]]] = [[] for _ in range(6)]
    queues[0].append((0.0, next(order), forward.adopt(state), ()))
    while any(queues) and spent + 4 * _SOLVER_POSITIONS < budget:
        for queue in reversed(queues):
            if not queue or spent + 4 * _SOLVER_POSITIONS >= budget:
                continue
            _, _, here, path = heapq.heappop(queue)
            for value, line in planner.best_lines(here, forward.observe(here)[1], _SOLVER_LINES):
                child = here.copy()
                for action in line:
                    if not forward.observe(child)[1][action]:
                        break
                    rules.play(child, action)
                else:
                    if child[STATUS] == WON:
                        return Outcome("winnable", [*path, *line], spent)
                    if (key := forward.observe(child)[0].tobytes()) not in seen:
                        seen.add(key)
                        entry = 0.1 * child[FACE_DOWN] - value, next(order), child, (*path, *line)
                        heapq.heappush(queues[child[STOCK] // 10], entry)
            spent += max(planner.visited, _SOLVER_POSITIONS // 4)
            if on_progress:
                on_progress(spent, budget)
    return outcome._replace(positions=min(spent, budget))
