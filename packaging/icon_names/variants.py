# mypy: disable-error-code="import-not-found"
"""Makes further icons from those of the sets, by turning them and by laying one over another."""

import random
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .glyphs import INK_SIDE, SIDE, Glyph, fit, resampler, silhouettes
from .labels import NAMES, OTHER

# What an icon becomes in a mirror, if it is still a common one.
MIRRORED = {"forward": "back", "undo": "redo", "redo": "undo"} | {
    name: name for name in NAMES if name not in ("back", "forward", "undo", "redo", "play", "help", "edit")
}
# What it becomes when its rows and columns change places.
TRANSPOSED = {"back": "up", "up": "back", "down": "forward"} | {
    name: name for name in ("cut", "more", "refresh", "settings")
}

PAGE = "file|file-earmark|page-white|document-blank"
WRITTEN_PAGE = f"{PAGE}|file-text|document-text|page-white-text"
# The name of the result, how many to make, patterns for the icon behind and the one in front, and the latter's scale.
RECIPES = (
    ("new", 700, PAGE, "add|plus|(add|plus)-circle|star|sparkle|sun", (0.35, 0.6)),
    ("copy", 400, WRITTEN_PAGE, WRITTEN_PAGE, (0.9, 1.0)),
    ("paste", 600, "clipboard", WRITTEN_PAGE, (0.6, 0.85)),
    ("open", 100, PAGE, "folder(-open)?", (0.6, 0.9)),
    ("edit", 150, WRITTEN_PAGE, "pencil", (0.6, 0.9)),
    (None, 500, "save|search|magnify", "pencil", (0.55, 0.85)),
    (None, 300, "folder", "add|plus|(add|plus)-circle|star", (0.4, 0.6)),
    (None, 400, f"{WRITTEN_PAGE}|print|printer", "search|magnify|settings|wrench", (0.55, 0.8)),
    (
        None,
        500,
        ".*(mail|window|user|book|table|image).*",
        "add|plus|plus-circle|pencil|arrow-.*",
        (0.4, 0.7),
    ),
)


def turned(glyphs: list[Glyph]) -> Iterator[Glyph]:
    for glyph in glyphs:
        if glyph.label == OTHER:
            continue
        for results, pixels in ((MIRRORED, glyph.pixels[:, ::-1]), (TRANSPOSED, glyph.pixels.T)):
            result = results.get(NAMES[glyph.label])
            # A triangle that points right means "play".
            if result and not (result == "forward" and "caret" in glyph.name):
                yield replace(glyph, label=NAMES.index(result), pixels=pixels)


def composed(glyphs: list[Glyph], rng: random.Random) -> Iterator[Glyph]:
    for result, count, *patterns, scales in RECIPES:
        behind, front = (
            [one for one in glyphs if match(one.name)]
            for match in (re.compile(p).fullmatch for p in patterns)
        )
        for _ in range(count):
            first = rng.choice(behind)
            second = first if result == "copy" else rng.choice(front)
            pixels = overlay(first.pixels, second.pixels, round(rng.uniform(*scales), 2), rng)
            yield Glyph("", NAMES.index(result) if result else OTHER, first.is_coloured, pixels)


def overlay(behind: np.ndarray, front: np.ndarray, scale: float, rng: random.Random) -> np.ndarray:
    """Lays `front` over a corner of `behind`, most often the bottom right one."""
    shrink = resampler(SIDE, 1 / scale)
    front = shrink @ front @ shrink.T
    result = np.zeros((2 * SIDE, 2 * SIDE), np.float32)
    start = SIDE // 2
    result[start : start + SIDE, start : start + SIDE] = behind
    reach = INK_SIDE * (1 - scale) / 2 + (3.5 if scale >= 0.9 else 0.5)
    top, left = (start + rng.choice((1, 1, 1, -1)) * round(reach + rng.uniform(-2, 1.5)) for _ in range(2))
    covered = result[top : top + SIDE, left : left + SIDE]
    # Symbolic icons leave a gap around the part in front, and coloured ones do not.
    halo = resampler(SIDE, 1 / rng.choice((1, 1.2, 1.4)))
    covered *= 1 - (2 * halo @ silhouettes(front[None])[0] @ halo.T).clip(0, 1)
    np.maximum(covered, front * rng.uniform(0.6, 1.3), out=covered)
    return fit(result)
