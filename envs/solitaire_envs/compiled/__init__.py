"""Compiling kernels with Numba, and the operations that they are written with."""

from solitaire_envs.compiled.kernels import inlined, kernel
from solitaire_envs.compiled.kernels import specialise as specialise

__all__ = ["inlined", "kernel"]
