"""Training: see docs/training.md. All but `train` with `reinforce` need the `train` extra."""

from typing import Any

import lazy_loader

from solitaire_envs.support.extras import require_extra

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> Any:
    if name in __all__ and name not in ("train", "Run"):
        require_extra("train")
    return _load(name)
