"""A formatted paragraph and a page setup in a new AbiWord document."""

from xml.etree import ElementTree

from ..stage import Stage
from ..task import steps
from .job import Job


def properties(part: ElementTree.Element) -> set[str]:
    return set(part.attrib["props"].split("; "))


class AbiWord(Job):
    sentence = (
        "In AbiWord, write 'Größe prüfen' in bold 18 pt DejaVu Serif. Align it right, with a left indent of 0.5 in, "
        "a first line of 0.3 in, 12 pt before it, double spacing, and its lines kept together. Make the page A5 "
        "landscape at 80%. Save it here as note.abw."
    )
    toolkit = "GTK 3"
    packages = ("abiword", "fonts-dejavu-core")
    reference = steps(
        "open = abiword",
        "type = Größe prüfen",
        "key = ctrl+a",
        'click menu "Format" > menuitem "Paragraph"',
        "set Alignment = Right",
        # Lengths are given in the form that their fields show.
        "set Left = 0.5000in",
        "set Before = 12pt",
        "set Special = First line",
        "set By = 0.3000in",
        "set Line spacing = Double",
        'click tab "Line and Page Breaks"',
        "set Keep lines together = on",
        'click button "OK"',
        # The dropdowns for the font and its size have no names.
        "set combobox @3 = DejaVu Serif",
        "set combobox @4 = 18",
        'click button "Bold"',
        'click menu "File" > menuitem "Page Setup"',
        "set Paper Size = A5",
        "set Landscape = on",
        "set Adjust to = 80",
        'click button "OK"',
        'click button "Save"',
        "set Name = $WORK/note.abw",
        "key = enter",
    )

    def check(self, stage: Stage, answer: str) -> bool:
        saved = ElementTree.parse(stage.work / "note.abw")
        [page] = saved.findall("{*}pagesize")
        [paragraph] = saved.findall("{*}section/{*}p")
        [run] = paragraph
        indents = {"text-align:right", "margin-left:0.5000in", "text-indent:0.3000in"}
        spacing = {"margin-top:12pt", "line-height:2.0", "keep-together:yes"}
        return (
            (page.get("pagetype"), page.get("orientation")) == ("A5", "landscape")
            and float(page.attrib["page-scale"]) == 0.8
            and properties(paragraph) >= indents | spacing
            and properties(run) >= {"font-weight:bold", "font-family:DejaVu Serif", "font-size:18pt"}
            and run.text == "Größe prüfen"
        )
