"""Optional dependencies."""

from importlib.util import find_spec

__all__ = ["MissingExtraError", "require_extra"]

_MODULES = {
    "train": ("torch", "stable_baselines3", "sb3_contrib", "tensorboard"),
    "window": ("pygame",),
    "cluster": ("distributed",),
    "web": ("starlette", "uvicorn"),
    "jax": ("jax",),
    "llm": ("openai",),
    "export": ("minari", "h5py"),
}


class MissingExtraError(ImportError):
    """An optional dependency is not installed."""


def require_extra(extra: str) -> None:
    """Raise a one-line error, saying what to install, unless `extra` is installed."""
    for module in _MODULES[extra]:
        if find_spec(module) is None:
            raise MissingExtraError(
                f"{module} is missing: run pip install '.[{extra}]' in a clone of solitaire-rl"
            )
