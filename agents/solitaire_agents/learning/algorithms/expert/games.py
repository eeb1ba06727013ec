"""The search's games for one round of learning, here or on workers."""

import inspect
from collections import Counter, deque
from collections.abc import Generator, Iterator
from typing import Any, NamedTuple

import numpy as np

from solitaire_agents.learning.algorithm import Resources
from solitaire_agents.learning.algorithms.expert.rollout_values import RolloutValues
from solitaire_agents.learning.algorithms.expert.settings import ExpertSettings
from solitaire_agents.learning.imitation import Demonstrations, demonstrate
from solitaire_agents.learning.plan import Plan
from solitaire_agents.network.archive import Archive
from solitaire_agents.planning.guidance import Guidance
from solitaire_agents.planning.search import SearchAgent
from solitaire_agents.planning.value_model import Examples, Targets, ValueModel
from solitaire_agents.planning.values import value_part
from solitaire_agents.players import builtin
from solitaire_agents.players.catalog import make_agent
from solitaire_agents.players.modules import TrainedModule
from solitaire_agents.support.environments import make_env, unwrap
from solitaire_agents.support.parallel.cluster import on_cluster
from solitaire_agents.support.parallel.processes import Lost, in_processes
from solitaire_envs import Deal, Game
from solitaire_envs.arrays import Words
from solitaire_envs.deals.decks import in_order

_MOST_LOSSES = 3  # of one task


class Task(NamedTuple):
    """Its result does not depend on where it runs, or on the other tasks."""

    weights: Archive
    targets: Targets
    seed: int
    games: int = 0
    practice: int = 0
    deals: tuple[Deal, ...] = ()
    """To play for validation, instead of training deals."""


class Played(NamedTuple):
    games: list[Demonstrations]
    examples: list[Examples]
    practice_wins: int


def search_options(plan: Plan) -> list[str]:
    return list(
        inspect.signature(builtin.makers(plan.game.with_observation("full"))["search"]).parameters
    )


def forward_env(plan: Plan) -> Any:
    """The search reads the full observation, whichever its network does."""
    options = plan.options | plan.game.forward_rules.options | {"deals": plan.deals}
    options |= {"observation": "full"}
    return make_env(plan.env_id, options)


def search_with(plan: Plan, weights: Archive | None, env: Any) -> SearchAgent:
    """The search under a run's settings: with these weights, or else with the shipped ones."""
    settings = plan.settings
    assert isinstance(settings, ExpertSettings)
    options: dict[str, Any] = {"rollouts": settings.rollouts}
    if "positions" in search_options(plan):
        options["positions"] = settings.positions
    if weights and value_part(weights):
        options["value_network"] = weights
    if weights and settings.guided:
        options["scorer"] = _module(plan, weights) if settings.network == "module" else weights
        options |= {} if settings.network == "structured" else {"evaluations": settings.evaluations}
    agent = make_agent("search", env, 0, **options)
    if not isinstance(agent, SearchAgent):
        raise ValueError("algo expert cannot use the search of this game's kit")
    return agent


def _module(plan: Plan, weights: Archive) -> Any:
    env = make_env(plan.env_id, plan.options | plan.game.forward_rules.options)
    module: Any = TrainedModule(weights, "the run", plan.module, env)
    module.observation = getattr(module.module, "observation", plan.game.observation)
    return module


def value_model(guidance: Guidance, width: int, seed: int) -> ValueModel:
    return (guidance.value_model or RolloutValues)(guidance, width, np.random.default_rng(seed))


def play(plan: Plan, task: Task) -> Played:
    settings, env = plan.settings, forward_env(plan)
    assert isinstance(settings, ExpertSettings)
    agent, inner, model = search_with(plan, task.weights, env), unwrap(env), None
    if not task.deals and (values := value_part(task.weights)):
        model = value_model(agent.guidance, settings.value_width, 0)
        model.load(values.arrays)
    env.reset(seed=task.seed)
    games, examples, wins = [], [], 0
    for number in range(task.games or len(task.deals)):
        if task.deals:
            inner.deals = [task.deals[number]]
        agent.reseed(task.seed + number)
        game = demonstrate(agent, env, inner.game, 1, 1.0 if task.deals else settings.gamma)
        if model:
            examples.append(model.examples(game.states[0], game.actions, task.targets))
        # The states are far smaller, and give whichever observations the network reads.
        games.append(game._replace(observations=game.observations[:0], masks=game.masks[:0]))
    if model and task.practice:
        starts = _openings(inner.game, inner.deals, task)
        practised, wins = model.practise(starts, task.seed, task.targets)
        examples.append(practised)
    return Played(games, examples, wins)


def _openings(game: Game, deals: list[Deal] | None, task: Task) -> Words:
    """For practice games, each of which would otherwise spend a third of its time in `reset`."""
    rng, deck = np.random.default_rng(task.seed), in_order(game.deck)
    if deals:
        return game.deal_states([deals[at] for at in rng.choice(len(deals), task.practice)])
    states = np.tile(game.blank_state(), (task.practice, 1))
    for state in states:
        game.kernels.start(state, rng.permutation(deck))
    return states


def _play_numbered(work: tuple[int, Plan, Task]) -> tuple[int, Played]:
    return work[0], play(*work[1:])


class Workers:
    """They stay from one round to the next. A lost task is played again."""

    def __init__(self, plan: Plan, resources: Resources) -> None:
        self._plan, self._waiting = plan._replace(teacher=None), deque[tuple[int, Plan, Task]]()
        self._results: Generator[tuple[int, Played] | Lost, None, None] | None = None
        if resources.scheduler is not None:
            self._results = on_cluster(_play_numbered, self._draw, resources.scheduler)
        elif resources.jobs > 1:
            self._results = in_processes(_play_numbered, self._draw, resources.jobs)

    def _draw(self) -> tuple[int, Plan, Task] | None:
        return self._waiting.popleft() if self._waiting else None

    def play(self, tasks: list[Task]) -> Iterator[Played]:
        """In the order of the tasks."""
        if self._results is None:
            return (play(self._plan, task) for task in tasks)
        self._waiting.extend((number, self._plan, task) for number, task in enumerate(tasks))
        done, losses = dict[int, Played](), Counter[int]()
        while len(done) < len(tasks):
            result = next(self._results)
            if not isinstance(result, Lost):
                done[result[0]] = result[1]
                continue
            losses[result.task[0]] += 1
            if losses[result.task[0]] == _MOST_LOSSES:
                raise ChildProcessError(f"workers keep dying in the same games: {result.cause}")
            self._waiting.append(result.task)
        return (done[number] for number in range(len(tasks)))

    def close(self) -> None:
        if self._results is not None:
            self._results.close()
