"""A web page made with the dialogs of Bluefish."""

from ..stage import Stage
from ..task import steps
from .job import Job


class Bluefish(Job):
    sentence = (
        "In Bluefish, start an XHTML 1.1 page titled 'Größe', with the keyword 'tea' and no author. Add a "
        "centred, unshaded rule with the id 'top', 3 high and 80% wide. After it, link 'Tea & cake (hot)' to "
        "menu.html, with the target _blank and the title 'Our menu'. Save it here as tea.html."
    )
    toolkit = "GTK 3"
    packages = ("bluefish",)
    reference = steps(
        "open = bluefish",
        'click button "Quickstart..."',
        "set Title: = Größe",
        "set DTD: = XHTML 1.1",
        'click cell "*author*"',
        'click button "Remove"',
        'set cell "*keywords*" = name="keywords" content="tea"',
        'click button "OK"',
        'click button "Rule..."',
        "set Align: = center",
        "set Height: = 3",
        "set Width: = 80",
        "set Is percent = on",
        "set No shading = on",
        'set Custom: = id="top"',
        'click button "OK"',
        'click button "Anchor..."',
        "set HREF: = menu.html",
        "set Target: = _blank",
        "set Title: = Our menu",
        'click button "OK"',
        "type = Tea & cake (hot)",
        'click button "Save as..."',
        "set Name = $WORK/tea.html",
        'click button "Save"',
    )

    def check(self, stage: Stage, answer: str) -> bool:
        page = stage.read("tea.html")
        wanted = (
            "DTD XHTML 1.1//EN",
            "<title>Größe</title>",
            '<meta name="keywords" content="tea"/>',
            # The app writes the rest of this tag in HTML's way or in XHTML's, from run to run.
            '<hr align="center" size="3" width="80%" noshade',
            ' id="top"',
            '<a href="menu.html" target="_blank" title="Our menu">Tea & cake (hot)</a>',
        )
        return all(part in page for part in wanted) and 'name="author"' not in page
