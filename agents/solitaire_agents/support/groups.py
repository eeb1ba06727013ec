"""A group: runs that differ only in their seeds, and count as one result."""

import json
from collections.abc import Iterable
from pathlib import Path

import msgspec

from solitaire_agents.support.stored import Format
from solitaire_envs.support.checks import whole_number
from solitaire_envs.support.files import write_text

_FORMAT = Format("solitaire-rl/group", 1, "group of runs")
_FILE = "group.json"
_MOST_SEEDS = 1000


class _Group(msgspec.Struct):
    seeds: list[int]


def check_seeds(seeds: Iterable[int]) -> list[int]:
    if isinstance(seeds, str) or not isinstance(seeds, Iterable):
        raise ValueError(f"seeds must be a list of whole numbers, not {seeds!r:.40}")
    listed = [whole_number("a seed", seed, 0, 2**32 - 1) for seed in seeds]
    if not 0 < len(set(listed)) == len(listed) <= _MOST_SEEDS:
        raise ValueError(f"give 1 to {_MOST_SEEDS:,} seeds, each once")
    return listed


def is_group(folder: Path) -> bool:
    return (folder / _FILE).is_file()


def write_seeds(folder: Path, seeds: list[int]) -> None:
    write_text(folder / _FILE, json.dumps(_FORMAT.stamp({"seeds": seeds})) + "\n")


def read_seeds(folder: Path) -> list[int]:
    return check_seeds(_FORMAT.read((folder / _FILE).read_bytes(), folder / _FILE, _Group)[1].seeds)


def member(folder: Path, seed: int) -> Path:
    return folder / f"seed-{seed}"
