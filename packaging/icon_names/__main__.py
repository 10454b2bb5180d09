# mypy: disable-error-code="import-not-found"
"""Builds icon-names.bin. Usage: python -m icon_names NODE_MODULES FILE"""

import random
import sys
from pathlib import Path

import numpy as np

from .drawings import draw_all
from .glyphs import glyphs_of
from .network import to_file, train
from .samples import Samples
from .variants import composed, turned

SEED = 1

packages, file = map(Path, sys.argv[1:])
rng = np.random.default_rng(SEED)
chooser = random.Random(SEED)
glyphs = [glyph for drawing in draw_all(packages, chooser) for glyph in glyphs_of(drawing)]
samples = Samples([*glyphs, *turned(glyphs), *composed(glyphs, chooser)], rng)
partial = file.with_suffix(".partial")
partial.write_bytes(to_file(train(samples, rng)))
partial.replace(file)
