"""What guides a search: the network that orders moves, the values, and the objective."""

import functools
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import numpy as np

from solitaire_agents.engine.calling import WORDS, Address, address_of
from solitaire_agents.kit import kit_for
from solitaire_agents.network.archive import Archive
from solitaire_agents.network.catalog import plays_for_a_score
from solitaire_agents.network.protocol import CheckedNetwork
from solitaire_agents.planning import rollouts, values
from solitaire_agents.planning.batched import BatchedNetwork, BatchedRollouts, Values
from solitaire_agents.planning.budget import DEFAULT_EVALUATIONS, EvaluationBudget
from solitaire_agents.planning.guide import Guide, Scorer, guide_for, scorer_for
from solitaire_agents.planning.lines import Root
from solitaire_agents.planning.rollouts import Terms
from solitaire_agents.planning.value_model import ValueModel
from solitaire_agents.planning.values import ValueFeatures
from solitaire_envs import Game
from solitaire_envs.arrays import Doubles, Words
from solitaire_envs.support.checks import whole_number


class Guidance:
    """Plays a search's rollouts. A kit with a value network of its own subclasses it."""

    value_features: ClassVar[ValueFeatures | None] = None
    value_model: ClassVar[type[ValueModel] | None] = None
    """How to train a value network that is not the general one over `value_features`."""
    values_ignore: ClassVar[tuple[str, ...]] = ()
    """Options that may differ from those that a value network learned under."""
    caches_orders: ClassVar[bool] = False
    """See `rollouts.new_stack`."""

    def __init__(
        self, game: Game, scorer: Any, value_network: Any, evaluations: int | None, reward: str
    ) -> None:
        game.reward_index(reward)
        self.game, self.reward = game, reward
        self.scorer = self._scorer_for(scorer)
        self.guide = self._with_room(guide_for(game, self.scorer))
        self.is_guided = self.scorer is not None
        self.objective = reward if plays_for_a_score(reward) else "win"
        if self.objective != "win" and not self._can_play_for(reward):
            message = f"search cannot play for the reward {reward!r} here, and plays for wins"
            warnings.warn(message, stacklevel=2)
            self.objective = "win"
        score = self.guide.simulator.score_kernel
        self.objective_score = None if self.objective == "win" else score(self.objective)
        self.bonus = 1.0 if reward == "progress" else 0.0  # that reward pays for a win too
        self.can_estimate = reward == "win" or score(reward) is not None
        self.network, self.budget = self._batched(evaluations)

        self._value = values.no_value_network()
        self._values: Values | None = None
        self._uses_scorers_values = bool(
            value_network is None and self.network and self.network.has_values and self.can_estimate
        )
        if self._uses_scorers_values and self.network:
            self._values = functools.partial(self.network.values, reward=reward)
        elif archive := self._value_archive(value_network):
            self._load_values(archive)
        self.has_values = bool(self._values or self._value.network.blocks)
        settings = kit_for(game).search
        self._stack = rollouts.new_stack(self.guide.simulator, settings, self.caches_orders)

    def _with_room(self, guide: Guide) -> Guide:
        room = guide.simulator.world_size + (
            self.value_features.space if self.value_features else 0
        )
        world = np.zeros(max(room, len(guide.context.world)), np.int64)
        return guide._replace(context=guide.context._replace(world=world))

    def _batched(self, most: int | None) -> tuple[BatchedNetwork | None, EvaluationBudget | None]:
        if not isinstance(self.scorer, CheckedNetwork):
            if most is not None:
                raise ValueError(
                    "evaluations limits the calls of a scorer that is not compiled, and there is "
                    "none here: set rollouts instead"
                )
            return None, None
        most = whole_number("evaluations", DEFAULT_EVALUATIONS if most is None else most, 1)
        network = BatchedNetwork(self.scorer, self.game, self.guide.simulator)
        return network, EvaluationBudget(network, most, self.game.step_limit)

    def _value_archive(self, given: Any) -> Archive | None:
        """The one asked for, else one that came with the scorer's weights, else the kit's."""
        version = self.value_version()
        if given is False:
            return None
        if given is not None and version is None:
            name = type(self.game).__name__
            raise ValueError(f"the search of {name} reads no value network from a file")
        if version is None:
            return None
        if given is not None:
            return self.read_values(given)
        own = self.values_beside(self.scorer) if isinstance(self.scorer, Archive) else None
        return own or self.shipped_values()

    def read_values(self, source: Any) -> Archive:
        """A value network that the user has named."""
        wanted = self.game, self.value_version() or 0, self.objective
        return values.read_value_network(source, *wanted, self.values_ignore)

    def values_beside(self, policy: Archive) -> Archive | None:
        """The value network in a policy's file, if there is one and it is for these very rules."""
        if (own := values.value_part(policy)) is None:
            return None
        cause = values.misfit(own, self.game, self.value_version() or 0, self.objective)
        if not cause and (rules := values.other_options(own, self.game, self.values_ignore)):
            cause = f"it {rules}"
        if cause:
            warnings.warn(f"the run's own value network is not used: {cause}", stacklevel=2)
        return None if cause else own

    @functools.cached_property
    def _reward_score(self) -> Address:
        kernel = None if self.reward == "win" else self.guide.simulator.score_kernel(self.reward)
        return address_of(kernel, WORDS, WORDS) if kernel else 0

    @property
    def rollout_score(self) -> Address:
        """`Terms.score` in a race. A network's values are of the reward, progress included."""
        return self._reward_score if self._uses_scorers_values or self.objective != "win" else 0

    def fair_terms(self, root: Root, seed: int) -> tuple[Terms, float]:
        """Terms that measure the reward, and how much of their result has been earned already."""
        self.forget_orders()
        index = self.game.reward_index(self.reward)
        so_far = 0.0 if self.reward == "win" else self.game.kernels.score(root.state, index)
        return Terms(seed, score=self._reward_score, bonus=self.bonus), so_far

    @contextmanager
    def allowance(self, root: Root, most: int) -> Iterator[int]:
        """The rollouts that one decision may play."""
        if self.budget is None:
            yield most
            return
        with self.budget.decision(root.unseen) as affordable:
            yield min(most, affordable)

    def forget_orders(self) -> None:
        self._stack.orders[:] = 0

    @functools.cached_property
    def _batched_rollouts(self) -> Callable[[Words, Words, Words, Terms, int], Doubles]:
        return BatchedRollouts(self.guide, self._stack, self.network, self._value, self._values)

    def play_out(self, state: Words, nodes: Words, lines: Words, terms: Terms, at: int) -> Doubles:
        """A result for each of `nodes`, which are the samples from `at` on, and each line."""
        if self.network or self._values:
            results = self._batched_rollouts(state, nodes, lines, terms, at)
            if self.budget:
                self.budget.played += results.size
            return results
        context, results = self.guide.context, np.empty((len(nodes), len(lines)))
        rollouts.play_out(context, self._stack, terms, self._value, nodes, lines, at, results)
        return results

    # A kit may override these.

    def _scorer_for(self, given: Any) -> Scorer:
        return scorer_for(self.game, given, self.reward)

    def _can_play_for(self, reward: str) -> bool:
        return self.guide.simulator.score_kernel(reward) is not None

    def value_version(self) -> int | None:
        """Of the features that the game's value networks read, if it has any."""
        return self.value_features.version if self.value_features else None

    def shipped_values(self) -> Archive | None:
        return None

    def most_reward(self) -> float:
        """What a won game is worth under the objective."""
        return 1.0

    def _load_values(self, archive: Archive) -> None:
        assert self.value_features
        self._value = values.value_network_of(
            self.value_features, archive.arrays, self.most_reward()
        )
