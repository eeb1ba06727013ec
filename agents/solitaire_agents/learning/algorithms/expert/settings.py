"""The settings of `--algo expert`. docs/search.md describes each."""

from typing import Annotated

from msgspec import Meta

from solitaire_agents.learning.settings import Count, Fraction, Positive, Settings, Weight
from solitaire_agents.network.catalog import plays_for_a_score

VALUE_SETTINGS = ("value_init", "value_width", "value_rate", "gae_lambda", "shaping", "batch_size")


class ExpertSettings(Settings, frozen=True, kw_only=True):
    games: Annotated[int, Meta(ge=0, le=65_536)] = 64
    epochs: Count = 2
    learn_policy: bool = True
    guided: bool = True
    rollouts: Annotated[int, Meta(ge=0, le=10_000_000)] = 100
    evaluations: Count = 20_000
    positions: Annotated[int, Meta(ge=1, le=1_000_000)] = 300
    practice: Annotated[int, Meta(ge=0, le=65_536)] = 0
    value_init: str = ""
    value_width: Annotated[int, Meta(ge=1, le=1024)] = 64
    value_rate: Positive = 0.0015
    batch_size: Annotated[int, Meta(ge=2, le=2**20)] = 2048
    gae_lambda: Fraction = 0.7
    shaping: Weight = 0.0
    sure: Weight = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.learn_policy and not self.games:
            raise ValueError("a policy learns from the search's games, so games cannot be 0")
        if not (self.games or self.practice):
            raise ValueError("games and practice cannot both be 0")
        if not (self.learn_policy or self.init):
            raise ValueError("with learn_policy=false, give a policy to keep, as in --init policy")
        if self.learn_policy and self.guided and not self.rollouts:
            raise ValueError("with rollouts=0, the policy would only learn its own moves")
        if self.network != "structured" and (self.practice or not self.learn_policy):
            raise ValueError(
                f"policy {self.policy} learns its values with its moves, so it takes neither "
                "practice nor learn_policy=false"
            )

    def unused(self, reward: str) -> dict[str, str]:
        unused, policy = super().unused(reward), f"policy {self.policy}"
        if self.network != "structured":
            unused |= dict.fromkeys(VALUE_SETTINGS, policy)
        if self.network == "structured" or not self.guided:
            unused["evaluations"] = "a compiled search"
        if not self.learn_policy:
            unused |= dict.fromkeys(("learning_rate", "gamma"), "learn_policy=false")
        if plays_for_a_score(reward):
            unused["shaping"] = f"algo expert, with reward={reward},"
        if not self.practice:
            unused["sure"] = "a run without practice"
        return unused
