# mypy: disable-error-code="import-not-found"
"""Varies the glyphs of the sets, so that they also resemble the shaded icons of desktop themes."""

import numpy as np

from .glyphs import SIDE, Glyph, resampler, silhouettes
from .labels import NEIGHBOUR, OTHER

# The share of the samples that are none of the common icons.
OTHER_SHARE = 0.5
# How much more often a coloured icon is shown, since the sets have few of them.
COLOUR_WEIGHT = 2
# How much more often the usual neighbours of the common icons are shown.
NEIGHBOUR_WEIGHT = 5
# A glyph is enlarged before it is distorted, so that the nearest pixel is near enough.
ENLARGEMENT = 3
ENLARGE = resampler(SIDE, 1 / ENLARGEMENT, SIDE * ENLARGEMENT)


class Samples:
    """An endless source of varied glyphs and their labels."""

    def __init__(self, glyphs: list[Glyph], rng: np.random.Generator) -> None:
        self.rng = rng
        self.glyphs = np.array([glyph.pixels for glyph in glyphs])
        self.labels = np.array([glyph.label for glyph in glyphs])
        self.is_coloured = np.array([glyph.is_coloured for glyph in glyphs])

        weights = np.where(self.is_coloured, COLOUR_WEIGHT, 1)
        weights *= [NEIGHBOUR_WEIGHT if NEIGHBOUR.fullmatch(glyph.name) else 1 for glyph in glyphs]
        shares = np.array([(1 - OTHER_SHARE) / OTHER] * OTHER + [OTHER_SHARE])
        self.cumulative = np.cumsum(weights * (shares / np.bincount(self.labels, weights))[self.labels])
        self.sources = self.distortions(2048)

    def distortions(self, count: int) -> np.ndarray:
        """Returns ways to stretch, turn and bend a glyph: for each pixel, its source in the enlarged glyph."""
        rows, columns = np.indices((SIDE, SIDE)) + 0.5 - SIDE / 2
        turn = self.uniform(-0.15, 0.15, count) * (self.uniform(0, 1, count) < 0.5)

        def source(along: np.ndarray, across: np.ndarray) -> np.ndarray:
            place = along * self.uniform(0.92, 1.18, count) + across * turn + 3 * (self.field(count) - 0.5)
            return ((place + SIDE / 2) * ENLARGEMENT).clip(0, SIDE * ENLARGEMENT - 1).astype(int)

        return source(rows, columns) * SIDE * ENLARGEMENT + source(columns, -rows)

    def distort(self, glyphs: np.ndarray) -> np.ndarray:
        count = len(glyphs)
        large = ENLARGE @ glyphs @ ENLARGE.T
        sources = self.sources[self.rng.integers(len(self.sources), size=count)]
        return large.take(sources + np.arange(count)[:, None, None] * large[0].size)

    def uniform(self, low: float, high: float, count: int) -> np.ndarray:
        """Returns a random factor for each of `count` glyphs."""
        return self.rng.uniform(low, high, (count, 1, 1)).astype(np.float32)

    def pick(self, count: int) -> np.ndarray:
        return np.searchsorted(self.cumulative, self.rng.random(count) * self.cumulative[-1])

    def field(self, count: int) -> np.ndarray:
        """Returns smooth random planes, from 0 to 1."""
        spread = resampler(4, 3 / SIDE)
        return spread @ self.rng.random((count, 4, 4), np.float32) @ spread.T

    def batch(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        chosen = self.pick(count)
        glyphs, labels = self.glyphs[chosen], self.labels[chosen]
        glyphs[: count // 4] = self.thicken(glyphs[: count // 4])
        style = np.where(self.is_coloured[chosen], 1, self.rng.random(count))
        for restyle, where in ((self.fill, style < 0.3), (self.outline, (style >= 0.3) & (style < 0.5))):
            glyphs[where] = restyle(glyphs[where])
        glyphs = self.distort(glyphs)
        glyphs *= 1 - self.uniform(0, 0.8, count) * self.field(count)
        glyphs += self.uniform(-0.6, 0.8, count) * glyphs * (1 - glyphs)
        return glyphs / (glyphs.max((1, 2), keepdims=True) + 1e-6), labels

    def thicken(self, glyphs: np.ndarray) -> np.ndarray:
        """Widens the ink by up to a pixel."""
        result = glyphs.copy()
        for view in (result, result.transpose(0, 2, 1)):
            view[:, 1:] = np.maximum(view[:, 1:], view[:, :-1])
        return glyphs + (result - glyphs) * self.uniform(0.3, 1, len(glyphs))

    def fill(self, glyphs: np.ndarray) -> np.ndarray:
        """Shades what the ink surrounds, more or less strongly than the ink itself."""
        count = len(glyphs)
        inside = silhouettes(glyphs) - glyphs
        is_paler, weaker = self.uniform(0, 1, count) < 0.65, self.uniform(0.15, 0.65, count)
        return np.where(is_paler, glyphs + inside * weaker, glyphs * weaker + inside)

    def outline(self, glyphs: np.ndarray) -> np.ndarray:
        """Makes the inside of thick ink paler than its edge."""
        core = glyphs.copy()
        core[:, 1:-1] = np.minimum(np.minimum(glyphs[:, :-2], glyphs[:, 2:]), core[:, 1:-1])
        core[..., 1:-1] = np.minimum(np.minimum(core[..., :-2], core[..., 2:]), core[..., 1:-1])
        return glyphs - core * self.uniform(0.2, 1, len(glyphs))
