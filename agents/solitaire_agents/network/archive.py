"""Weights and checkpoints on disk: an `.npz` of arrays and a JSON description. No pickle."""

import hashlib
import json
import os
import zipfile
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from solitaire_agents.network import legacy
from solitaire_agents.support.stored import Format
from solitaire_envs.support.files import atomic_writer

FORMAT = Format("solitaire-rl/weights", 3, "weights file")
_DESCRIPTION = "description"
_MOST_BYTES = 1 << 30


class _Settings(msgspec.Struct):
    reward_scale: Annotated[float, msgspec.Meta(gt=0)] = 1.0


class _Description(msgspec.Struct):
    env_id: str
    game: str
    options: dict[str, Any]
    policy: Literal["structured", "cards", "mlp", "module", "scorer", "evaluation"]
    steps: int
    features: int | None = 1
    algo: str | None = None
    reward: str = "progress"
    settings: _Settings = msgspec.field(default_factory=_Settings)


class Archive(NamedTuple):
    description: dict[str, Any]
    """At least the id, game, options, policy, algo, features' version, seed, steps and command."""
    arrays: dict[str, NDArray[Any]]

    def weights(self, reward_scale: float = 1.0) -> dict[str, NDArray[Any]]:
        """Without a checkpoint's optimiser, and with our critic's values at that scale."""
        weights = {
            name: array.astype(np.promote_types(array.dtype, np.float32))
            for name, array in self.arrays.items()
            if name.startswith(("actor.", "critic."))
        }
        for name in weights.keys() & {"critic.out.weight", "critic.out.bias"}:
            weights[name] *= reward_scale / self.reward_scale
        return weights

    @property
    def reward_scale(self) -> float:
        """What rewards were multiplied by in training, and so its critic's values too."""
        return float(self.description.get("settings", {}).get("reward_scale", 1.0))

    def unusable_array(self) -> str | None:
        """The name of one that is not all finite numbers. A module may hold a mask of -inf."""
        is_module = self.description["policy"] == "module"
        for name, array in self.arrays.items():
            if not isinstance(array, np.ndarray) or array.dtype.kind != "f":
                return name
            if (np.isnan(array) if is_module else ~np.isfinite(array)).any():
                return name
        return None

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
    description, _ = FORMAT.read(arrays.pop(_DESCRIPTION).tobytes(), path, _Description)
    archive = Archive(description, arrays)
    try:
        if name := archive.unusable_array():
            raise ValueError(f"{name} is not an array of finite numbers")
        legacy.migrate_weights(description, arrays)
    except ValueError as error:
        raise ValueError(f"{path} is damaged: {error}") from None
    return archive


def _read_arrays(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise ValueError(f"there are no weights at {path}")
    if path.suffix == ".py":
        raise ValueError(
            f"{path} is code, not weights: where code may be given, name the function or class, "
            f"as in {path.name}:NAME"
        )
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
