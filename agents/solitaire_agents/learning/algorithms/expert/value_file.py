"""A value network from practice games alone, as one file."""

import tempfile
from pathlib import Path
from typing import Any

from solitaire_agents.learning.folder import LATEST
from solitaire_agents.learning.run import train
from solitaire_agents.network.archive import Archive, read_archive, write_archive
from solitaire_agents.planning.values import value_part

_LINES = 10


def write_value_file(
    out: Path, env_id: str, games: int, options: dict[str, Any] | None = None, **settings: Any
) -> None:
    """Train with the shipped policy, and print a line now and then."""
    if out.is_dir() or not out.parent.is_dir():
        raise ValueError(f"{out} must be a file in a folder that exists")

    def show(row: dict[str, Any]) -> None:
        figures = f"won {row['win_rate']:.1%}, mean squared error {row['value_loss']:.4f}"
        print(f"{row['steps']:,} games: {figures}", flush=True)

    fixed: dict[str, Any] = {"algo": "expert", "init": "policy", "learn_policy": False, "games": 0}
    fixed |= {"steps": games, "validation_deals": 1}
    fixed["checkpoint_steps"] = max(10_000, games // _LINES)
    with tempfile.TemporaryDirectory() as folder:
        train(folder, env_id, options=options, on_checkpoint=show, **fixed | settings)
        values = value_part(read_archive(Path(folder) / LATEST))
    assert values
    description = {name: v for name, v in values.description.items() if name != "history"}
    write_archive(out, Archive(description, values.arrays), compress=True)
