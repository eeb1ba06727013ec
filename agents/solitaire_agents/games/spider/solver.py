"""A solver that uses the search's value network to look for wins."""

import heapq
from itertools import count

from solitaire_agents.games.spider.planner import Planner
from solitaire_agents.kit import OnProgress, Outcome
from solitaire_agents.network.catalog import shipped_archive
from solitaire_agents.planning import exhaustive
from solitaire_agents.planning.driver import Driver
from solitaire_envs.arrays import Words
from solitaire_envs.game import STATUS, WON
from solitaire_envs.spider import Spider, rules
from solitaire_envs.spider.state import FACE_DOWN, STOCK

_POSITIONS, _LINES = 1000, 4


def decide(game: Spider, state: Words, budget: int, on_progress: OnProgress | None) -> Outcome:
    """Follow the best lines, going back where they fail. Only small games are refuted."""
    outcome = exhaustive.search(game, state, max(1, budget // 100), on_progress)
    if outcome.verdict == "unwinnable" or 0 < len(outcome.actions) < 200:
        return outcome
    forward, order, seen = game.forward_rules, count(), set[bytes]()
    driver = Driver(budget, on_progress)
    driver.spend(outcome.positions)
    planner = Planner(shipped_archive("evaluation", forward).arrays["table"], _POSITIONS)
    # A queue for each count of rows left. They take turns, so that no dead end takes all the time.
    queues: list[list[tuple[float, int, Words, tuple[int, ...]]]] = [[] for _ in range(6)]
    queues[0].append((0.0, next(order), forward.adopt(state), ()))
    while any(queues) and driver.left > 4 * _POSITIONS:
        for queue in reversed(queues):
            if not queue or driver.left <= 4 * _POSITIONS:
                continue
            _, _, here, path = heapq.heappop(queue)
            for value, line in planner.best_lines(here, forward.observe(here)[1], _LINES):
                child = here.copy()
                for action in line:
                    if not forward.observe(child)[1][action]:
                        break
                    rules.play(child, action)
                else:
                    if child[STATUS] == WON:
                        return Outcome("winnable", [*path, *line], driver.spent)
                    if (key := forward.observe(child)[0].tobytes()) not in seen:
                        seen.add(key)
                        entry = 0.1 * child[FACE_DOWN] - value, next(order), child, (*path, *line)
                        heapq.heappush(queues[child[STOCK] // 10], entry)
            driver.spend(max(planner.visited, _POSITIONS // 4))
    return outcome._replace(positions=driver.spent)
