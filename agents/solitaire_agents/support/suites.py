"""The suite's tasks, and a folder that has a run or a group for each of them."""

from pathlib import Path

from solitaire_envs.registry import BUILT_IN

TASKS: dict[str, dict[str, float]] = BUILT_IN["suite"]
"""By short id: the win rates that score 0 ("random") and 1 ("best")."""


def task_folder(folder: Path, task: str) -> Path:
    return folder / task


def is_suite(folder: Path) -> bool:
    """Any one task's run will do, since a kill may have come before the others were made."""
    is_run = (folder / "config.json").exists()
    return not is_run and any((task_folder(folder, t) / "config.json").exists() for t in TASKS)
