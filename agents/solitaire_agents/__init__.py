"""Baseline agents, exact solvers and a benchmark for `solitaire_envs`.

The names in `__init__.pyi` load on first use. Only the SB3 learners import torch.
"""

import lazy_loader

import solitaire_envs  # noqa: F401  (registers the ids, and the paths of modules that have moved)

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
