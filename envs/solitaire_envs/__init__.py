"""Solitaire games as Gymnasium environments.

Importing the package registers the ids. The names in `__init__.pyi` load on first use, so that the
import costs no more than Gymnasium's own.
"""

import lazy_loader

from solitaire_envs.registry import BUILT_IN, register_built_in
from solitaire_envs.support.old_paths import keep_old_paths

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

keep_old_paths(BUILT_IN["moved"])
register_built_in()
