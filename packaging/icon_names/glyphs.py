# mypy: disable-error-code="import-not-found"
"""Reduces drawings to glyphs, as crates/vision/src/icon_names/glyph.rs does to icons on a screen."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from .drawings import Drawing

SIDE = 24
INK_SIDE = 20
INK_SHARE = 0.15
# The grey levels of a light and a dark toolbar.
BACKGROUNDS = (240, 50)


@dataclass(frozen=True)
class Glyph:
    """How far each pixel of an icon is from the background, from 0 to 1."""

    name: str
    label: int
    is_coloured: bool
    pixels: np.ndarray


def glyphs_of(drawing: Drawing) -> list[Glyph]:
    """Returns a glyph for each background on which the drawing looks different."""
    pixels = np.asarray(drawing.picture, np.float32)
    planes = [pixels[..., 3]]
    if drawing.is_coloured:
        planes = [planes[0] * np.linalg.norm(pixels[..., :3] - level, axis=2) for level in BACKGROUNDS]
    return [
        Glyph(drawing.name, drawing.label, drawing.is_coloured, fit(plane)) for plane in planes if plane.any()
    ]


def fit(contrasts: np.ndarray) -> np.ndarray:
    """Scales the box of the ink into the middle of a square."""
    is_ink = contrasts > contrasts.max() * INK_SHARE
    rows, columns = np.flatnonzero(is_ink.any(1)), np.flatnonzero(is_ink.any(0))
    ink = contrasts[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    step = max(ink.shape) / INK_SIDE
    scaled = resampler(ink.shape[0], step) @ ink @ resampler(ink.shape[1], step).T
    return scaled / scaled.max()


@cache
def resampler(length: int, step: float, side: int = SIDE) -> np.ndarray:
    """Returns the matrix that averages `length` pixels into `side` pixels, at places `step` pixels apart."""
    centres = (np.arange(side) + 0.5 - side / 2) * step + length / 2
    cover = max(step, 1)
    overlaps = (cover + 1) / 2 - np.abs(np.arange(length) + 0.5 - centres[:, None])
    return (overlaps.clip(0, 1) / cover).astype(np.float32)


def silhouettes(glyphs: np.ndarray) -> np.ndarray:
    """Fills every pixel that has ink on all four sides."""
    result = np.ones_like(glyphs)
    for axis in (1, 2):
        result = np.minimum(result, np.maximum.accumulate(glyphs, axis))
        result = np.minimum(result, np.flip(np.maximum.accumulate(np.flip(glyphs, axis), axis), axis))
    return result
