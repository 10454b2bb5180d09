"""Xournal++, whose page is a canvas."""

import gzip
from xml.etree import ElementTree

from ..stage import Stage
from ..task import steps
from .job import Job


class Xournalpp(Job):
    sentence = (
        "In Xournal++, make two pages that are 400 points wide and 500 high, the first of graph paper and the "
        "second dotted. Name the first page's layer “Café notes”, and write the lines “Café at 3” and "
        "“for Zoë” on it as one text in Serif Bold 18. Save it as $WORK/notes.xopp."
    )
    toolkit = "GTK 3"
    packages = ["xournalpp"]
    reference = steps(
        "open = xournalpp",
        'click menu "Journal" > Paper Format',
        "set combobox @2 = points",
        "set Width = 400",
        "set Height = 500",
        "click OK",
        'click menu "Journal" > Paper Background > Graph',
        'click menu "Journal" > New Page at End',
        'click menu "Journal" > Paper Background > Dotted',
        "set Page = 1",
        'click menu "Tools" > Text Font',
        "click Serif Bold",
        "set Size = 18",
        "click Select",
        'click menu "Journal" > Rename*',
        "set textfield = Café notes",
        "click OK",
        'click button "Text"',
        "click canvas",
        "type = Café at 3\nfor Zoë",
        "key = escape",
        'click button "Save"',
        "set Name = $WORK/notes.xopp",
        'click button "Save"',
    )

    def check(self, stage: Stage, answer: str) -> bool:
        notes = ElementTree.fromstring(gzip.decompress((stage.work / "notes.xopp").read_bytes()))
        sizes = [(float(page.attrib["width"]), float(page.attrib["height"])) for page in notes.iter("page")]
        [text] = notes.findall("page[1]/layer[@name='Café notes']/text")
        return (
            sizes == [(400, 500)] * 2
            and [paper.get("style") for paper in notes.iter("background")] == ["graph", "dotted"]
            and (text.text, text.get("font")) == ("Café at 3\nfor Zoë", "Serif Bold")
            and float(text.attrib["size"]) == 18
        )
