"""Where a game can be shown."""

import time
from collections.abc import Iterable
from pathlib import Path

from rich.console import Console
from rich.text import Text

from solitaire_envs.cards import with_symbols
from solitaire_envs.render import Scene, to_text
from solitaire_envs.support.extras import require_extra
from solitaire_envs.support.files import atomic_writer

_LAST_FRAME_MS = 2500


def print_scene(scene: Scene, console: Console) -> None:
    """Redraw in place and in colour on a terminal; append plain text anywhere else."""
    if console.is_terminal:
        console.clear()
        # Through rich, which knows what an old Windows console needs in place of escape codes.
        console.print(Text.from_ansi(to_text(scene, colour=True)), soft_wrap=True)
    else:
        print(to_text(scene), flush=True)


def with_suits(text: str) -> str:
    """`text` with its cards as 7♥, unless the terminal cannot show that."""
    return with_symbols(text) if Console().encoding.startswith("utf") else text


def to_terminal(scenes: Iterable[Scene], fps: float) -> None:
    console = Console()
    for scene in scenes:
        print_scene(scene, console)
        if console.is_terminal:
            time.sleep(1 / fps)


def to_window(scenes: Iterable[Scene], fps: float) -> None:
    require_extra("window")
    from solitaire_envs.render.image import to_image
    from solitaire_envs.render.window import Window

    window = Window()
    try:
        for scene in scenes:
            window.show([to_image(scene)], fps)
            if window.closed:
                return
        time.sleep(min(_LAST_FRAME_MS / 1000, 8 / fps))
    finally:
        window.close()


def to_gif(scenes: Iterable[Scene], path: Path, fps: float) -> None:
    from PIL import Image

    from solitaire_envs.render.image import to_image

    with atomic_writer(path) as file:
        played = list(scenes)
        # One palette, without dithering, lets each frame store only what changed.
        samples = [to_image(played[len(played) * part // 4]) for part in range(4)]
        sheet = Image.new("RGB", (4 * samples[0].width, samples[0].height))
        for index, sample in enumerate(samples):
            sheet.paste(sample, (index * sample.width, 0))
        palette = sheet.quantize(255, Image.Quantize.MAXCOVERAGE)
        frames = (to_image(s).quantize(palette=palette, dither=Image.Dither.NONE) for s in played)
        durations = [max(20, round(1000 / fps))] * (len(played) - 1) + [_LAST_FRAME_MS]
        duration = durations if len(played) > 1 else _LAST_FRAME_MS
        next(frames).save(
            file, "GIF", save_all=True, append_images=frames, duration=duration, loop=0
        )
