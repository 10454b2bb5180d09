# mypy: disable-error-code="import-not-found"
"""Chooses icons from the installed sets and draws them, with letters and shapes that are no icons."""

import io
import json
import random
import string
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import resvg_py
from PIL import Image, ImageDraw, ImageFont

from .labels import CONFUSABLE, NEIGHBOUR, OTHER, label, stem

# The most styles that are taken of one common icon of one set.
MAX_STYLES = 6
# How many other icons are taken: of the confusable ones, and of the rest.
OTHERS = {True: 7000, False: 4000}
COMMON_SIZES = (16, 22, 32)
COLOURED_SETS = ("fluent-color", "flat-color-icons", "fluent-emoji-flat", "icon-park")


@dataclass(frozen=True)
class Vector:
    """An icon of a set, as SVG elements in a square of the given side."""

    name: str
    label: int
    is_coloured: bool
    elements: str
    side: float


@dataclass(frozen=True)
class Drawing:
    """A picture with transparency. One that is not coloured is black."""

    name: str
    label: int
    is_coloured: bool
    picture: Image.Image


def draw_all(packages: Path, rng: random.Random) -> list[Drawing]:
    """Draws everything that the network learns from, given the node_modules folder of the sets."""
    by_size = defaultdict(list)
    for vector in choose(packages, rng):
        for size in [rng.choice(COMMON_SIZES)] if vector.label == OTHER else COMMON_SIZES:
            by_size[size].append(vector)
    drawings = [drawing for size, vectors in by_size.items() for drawing in render(vectors, size)]
    for file in sorted(packages.glob("famfamfam-silk/dist/png/*.png")):
        name = file.stem.replace("_", "-")
        if (index := label("silk", name)) is not None:
            drawing = Drawing(name, index, True, Image.open(file).convert("RGBA"))
            drawings += [drawing] * (1 if index == OTHER else len(COMMON_SIZES))
    return drawings + [
        Drawing("", OTHER, False, make(rng)) for make in (letters, letters, strokes, lines, shape) * 400
    ]


def choose(packages: Path, rng: random.Random) -> Iterator[Vector]:
    """Yields the common icons in a few styles each, and a sample of the others."""
    others = defaultdict(list)
    for file in sorted(packages.glob("@iconify-json/*/icons.json")):
        icons = json.loads(file.read_text(encoding="utf-8"))
        styles = defaultdict(list)
        for name, icon in icons["icons"].items():
            if (index := label(icons["prefix"], name)) is not None:
                side = max(icon.get(length, icons.get(length, 16)) for length in ("width", "height"))
                plain = stem(name)
                styles[plain].append(
                    Vector(plain, index, icons["prefix"] in COLOURED_SETS, icon["body"], side)
                )
        for name, vectors in styles.items():
            if NEIGHBOUR.fullmatch(name):
                yield from vectors[:2]
            elif vectors[0].label == OTHER:
                others[bool(CONFUSABLE.search(name))].append(rng.choice(vectors))
            else:
                yield from rng.sample(vectors, min(len(vectors), MAX_STYLES))
    for is_confusable, count in OTHERS.items():
        yield from rng.sample(others[is_confusable], count)


def render(vectors: list[Vector], size: int) -> Iterator[Drawing]:
    """Draws the icons in rows, which is quicker than one at a time."""
    pitch, in_row = size + 8, 100
    for start in range(0, len(vectors), in_row):
        row = vectors[start : start + in_row]
        groups = "".join(
            f'<g transform="translate({at * pitch}) scale({size / vector.side})">{vector.elements}</g>'
            for at, vector in enumerate(row)
        )
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{in_row * pitch}" height="{size}">{groups}</svg>'
        )
        sheet = Image.open(io.BytesIO(resvg_py.svg_to_bytes(svg, skip_system_fonts=True)))
        for at, vector in enumerate(row):
            yield Drawing(
                vector.name,
                vector.label,
                vector.is_coloured,
                sheet.crop((at * pitch, 0, at * pitch + size, size)),
            )


def canvas() -> tuple[Image.Image, ImageDraw.ImageDraw]:
    picture = Image.new("RGBA", (48, 48))
    return picture, ImageDraw.Draw(picture)


def letters(rng: random.Random) -> Image.Image:
    """Draws one or two characters, but none that is a common icon by itself."""
    picture, pen = canvas()
    characters = [one for one in string.ascii_letters + string.digits + "%&#@$!" if one not in "xX"]
    text = "".join(rng.choices(characters, k=rng.choice((1, 1, 1, 2))))
    size = rng.randint(13, 26)
    pen.text((2, 2), text, "black", ImageFont.load_default(size), stroke_width=rng.choice((0, 0, size / 30)))
    return picture


def strokes(rng: random.Random) -> Image.Image:
    """Draws level, upright and slanting strokes, as in a Chinese character."""
    picture, pen = canvas()
    width = rng.randint(2, 4)
    for _ in range(rng.randint(4, 9)):
        at, start, end = rng.randint(3, 44), rng.randint(2, 20), rng.randint(28, 46)
        slant = (at, start, rng.randint(2, 46), end)
        pen.line(rng.choice([(start, at, end, at), (at, start, at, end)] * 2 + [slant]), "black", width)
    return picture.reduce(2)


def lines(rng: random.Random) -> Image.Image:
    """Draws the lines of a paragraph, which are more than a menu's three."""
    picture, pen = canvas()
    count, width, is_ragged = rng.randint(4, 7), rng.randint(2, 4), rng.random() < 0.4
    for line in range(count):
        y = 4 + line * (40 // (count - 1))
        pen.line((3, y, 44 - is_ragged * rng.randint(0, 20), y), "black", width)
    return picture.reduce(2)


def shape(rng: random.Random) -> Image.Image:
    """Draws a box or an ellipse, such as a checkbox, a radio button or a swatch."""
    picture, pen = canvas()
    height = rng.randint(24, 44)
    box = (2, 2, 2 + rng.choice((height, height, rng.randint(height, 44))), 2 + height)
    radius = rng.choice((0, 3, 8, 22))
    pen.rounded_rectangle(box, radius, rng.choice(("black", None, "#0004")), "black", rng.randint(2, 5))
    return picture.reduce(2)
