"""Gymnasium's render modes. Pillow and pygame are imported only by the modes that need them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from solitaire_envs.render.scene import Scene
from solitaire_envs.render.text import to_text
from solitaire_envs.support.extras import require_extra

if TYPE_CHECKING:
    from solitaire_envs.render.window import Window

RENDER_MODES = ("ansi", "rgb_array", "human")
RENDER_FPS = 4
_MOST_IN_A_WINDOW = 16


class Display:
    """Turns scenes into frames, and owns the window if there is one."""

    def __init__(self) -> None:
        self._window: Window | None = None

    def render(self, mode: str, scenes: list[Scene], fps: float) -> list[Any]:
        """A frame for each scene: text, an RGB array, or None after showing it in the window."""
        if mode == "ansi":
            return [to_text(scene) for scene in scenes]
        from solitaire_envs.render.image import to_image

        if mode == "rgb_array":
            return [np.array(to_image(scene)) for scene in scenes]
        if self._window is None:
            require_extra("window")
            from solitaire_envs.render.window import Window

            self._window = Window()
        self._window.show([to_image(scene) for scene in scenes[:_MOST_IN_A_WINDOW]], fps)
        return [None] * len(scenes)

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
            self._window = None

    def __reduce__(self) -> tuple[type[Display], tuple[()]]:
        return Display, ()  # a window cannot be copied
