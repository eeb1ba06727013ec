"""Weights and checkpoints on disk: an `.npz` of arrays and a JSON description. No pickle."""

import hashlib
import json
import os
import zipfile
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from solitaire_agents.network.lanes import WIDTH
from solitaire_agents.network.table import SECOND_LAYER, actor_arrays
from solitaire_agents.support.stored import Format
from solitaire_envs.support.files import atomic_writer

FORMAT = Format("solitaire-rl/weights", 2, "weights file")
_DESCRIPTION = "description"
_MOST_BYTES = 1 << 30
# Version 1's scorers were trained on the second version of their game's features.
_SCORER = {"policy": "structured", "features": 2, "algo": "reinforce"}


class _Description(msgspec.Struct):
    env_id: str
    game: str
    options: dict[str, Any]
    policy: Literal["structured", "mlp", "scorer", "evaluation"]
    steps: int
    features: int | None = 1
    algo: str | None = None
    settings: dict[str, Any] = {}


class Archive(NamedTuple):
    description: dict[str, Any]
    """At least the id, game, options, policy, algo, features' version, seed, steps and command."""
    arrays: dict[str, NDArray[Any]]

    def weights(self) -> dict[str, NDArray[Any]]:
        """Without a checkpoint's optimiser."""
        return {
            n: a.astype(np.float32)
            for n, a in self.arrays.items()
            if n.startswith(("actor.", "critic."))
        }

    def digest(self) -> str:
        """Changes with any weight."""
        total = hashlib.sha256()
        for name, array in sorted(self.arrays.items()):
            total.update(name.encode() + array.tobytes())
        return total.hexdigest()[:16]


def write_archive(path: Path, archive: Archive, *, compress: bool = False) -> None:
    text = json.dumps(archive.description | FORMAT.stamp({}))
    members: dict[str, Any] = {
        _DESCRIPTION: np.frombuffer(text.encode(), np.uint8),
        **archive.arrays,
    }
    with atomic_writer(path) as file:
        (np.savez_compressed if compress else np.savez)(file, **members)


def read_archive(path: str | os.PathLike[str]) -> Archive:
    """Load and check an archive of any version. Raises a ValueError that says what is wrong."""
    arrays = _read_arrays(Path(path))
    if not isinstance(arrays.get(_DESCRIPTION), np.ndarray):
        raise ValueError(f"{path} is not a solitaire-rl {FORMAT.noun}")
    description, known = FORMAT.read(arrays.pop(_DESCRIPTION).tobytes(), path, _Description)
    for name, array in arrays.items():
        if not (
            isinstance(array, np.ndarray) and array.dtype.kind == "f" and np.isfinite(array).all()
        ):
            raise ValueError(f"{path} is damaged: {name} is not an array of finite numbers")
    description |= {"features": known.features, "algo": known.algo or known.settings.get("algo")}
    if known.policy != "scorer":
        return Archive(description, arrays)
    table = arrays.get("table", np.empty(0))
    if table.shape[1:] != (WIDTH,) or len(table) <= SECOND_LAYER + WIDTH:
        raise ValueError(f"{path} is damaged: it has no scorer's table")
    return Archive(description | _SCORER, actor_arrays(table.astype(np.float32), WIDTH))


def _read_arrays(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise ValueError(f"there are no weights at {path}")
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as container:
                if sum(member.file_size for member in container.infolist()) > _MOST_BYTES:
                    raise ValueError("it unpacks to more than 1 GiB")
                # NumPy stops at an array's end, and so never reaches its checksum.
                if damaged := container.testzip():
                    raise ValueError(f"{damaged!r} fails its checksum")
            file.seek(0)
            with np.load(file, allow_pickle=False) as members:
                return {name: members[name] for name in members.files}
        except Exception as error:  # a flipped bit can make either library raise almost anything
            raise ValueError(f"{path} is cut off, damaged or not a weights file: {error}") from None
