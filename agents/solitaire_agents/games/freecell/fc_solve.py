"""Timing fc-solve on Microsoft's first deals, by its own clock and in one process, as ours is."""

import functools
import re
import shutil
import statistics
import subprocess
from itertools import pairwise

from solitaire_agents.kit import Peer

_PROGRAM = "freecell-solver-range-parallel-solve"
_DEALS = [f"ms{number}" for number in range(1, 102)]
_PRESETS: list[list[str]] = [[], ["-l", "lg"]]
_MOST_POSITIONS = 20_000  # far past the median deal's: giving up early only shortens its times


def _seconds(preset: list[str]) -> list[float]:
    command = [_PROGRAM, "1", str(len(_DEALS)), "1", *preset, "--max-iters", str(_MOST_POSITIONS)]
    output = subprocess.run(command, text=True, capture_output=True, check=True).stdout
    clock = re.findall(r"^(?:Started|Reached Board No\. \d+) at ([\d.]+)", output, re.MULTILINE)
    return [stop - start for start, stop in pairwise(map(float, clock))]


@functools.cache
def _under_the_faster_preset() -> dict[object, float]:
    return dict(zip(_DEALS, min(map(_seconds, _PRESETS), key=statistics.median), strict=True))


FC_SOLVE = Peer(
    "fc-solve",
    "apt install freecell-solver-bin",
    lambda: shutil.which(_PROGRAM) is not None,
    "FreeCell-v0",
    _DEALS,
    lambda game, deal: _under_the_faster_preset()[deal],
)
