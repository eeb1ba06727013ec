"""The search's own value network, as a run trains it."""

import numpy as np

from solitaire_agents.learning.adam import Adam
from solitaire_agents.learning.algorithm import Arrays
from solitaire_agents.learning.algorithms.expert.games import value_model
from solitaire_agents.learning.algorithms.expert.settings import ExpertSettings
from solitaire_agents.learning.plan import Plan
from solitaire_agents.learning.starting import starting_archive
from solitaire_agents.planning import values
from solitaire_agents.planning.guidance import Guidance
from solitaire_agents.planning.value_model import Examples

_ADAM = "value_"  # starts the names of its optimiser's arrays
_WARM_UP = 100  # steps of Adam


class ValueTrainer:
    def __init__(self, plan: Plan, guidance: Guidance) -> None:
        assert isinstance(plan.settings, ExpertSettings)
        self._plan, self._settings, self._guidance = plan, plan.settings, guidance
        self._model = value_model(guidance, self._settings.value_width, self._settings.seed)
        self._adam, self._is_started = Adam(self._model.table), False

    def start(self) -> None:
        """Take up the first weights, unless a checkpoint has come before them."""
        if self._is_started:
            return
        given, guidance, archive = self._settings.value_init, self._guidance, None
        if given == "shipped" and not (archive := guidance.shipped_values()):
            raise ValueError("no value network is shipped for these options and this reward")
        if given not in ("", "new", "shipped"):
            archive = guidance.read_values(given)
        elif not given and self._settings.init:
            own = starting_archive(self._settings.init, self._plan.game, guidance.reward)
            archive = guidance.values_beside(own) or guidance.shipped_values()
        if archive:
            if (width := archive.arrays.get("actor.bias", self._model.table[0]).size) != (
                self._settings.value_width
            ):
                raise ValueError(f"the first values need value_width={width}, or value_init=new")
            self._model.load(archive.arrays)
        self._is_started = True

    def study(self, examples: Examples, left: float, rng: np.random.Generator) -> float:
        """Gives the mean squared error of the first pass."""
        count, errors = len(examples.targets), []
        for _ in range(self._settings.epochs):
            squares = 0.0
            batches = max(1, count // self._settings.batch_size)
            for chosen in np.array_split(rng.permutation(count), batches):
                squares += self._model.add_gradient(examples, chosen, self._adam.gradients[0])
                warmth = min(1, (self._adam.steps + 1) / _WARM_UP)
                self._adam.step(self._settings.value_rate * left * warmth)
            errors.append(squares / max(1, count))
        return errors[0]

    def weights(self) -> Arrays:
        self.start()
        arrays = self._model.arrays() | {values.VERSION: np.array(self._model.version, np.float32)}
        return {values.PREFIX + name: array for name, array in arrays.items()}

    def state(self) -> Arrays:
        return self.weights() | {_ADAM + name: a for name, a in self._adam.state().items()}

    def restore(self, arrays: Arrays) -> None:
        if values.PREFIX + values.VERSION in arrays:
            self._model.load(values.with_prefix(arrays, values.PREFIX))
            self._adam.restore(values.with_prefix(arrays, _ADAM))
            self._is_started = True
