"""A project with a title block, a custom variable and a text in QElectroTech."""

from xml.etree import ElementTree

from ..stage import Stage
from ..task import steps
from .job import Job


class QElectroTech(Job):
    sentence = (
        "In QElectroTech, make the project 'Usine é 工厂'. Its folio is '配电柜 é' by Zoé Li, dated 15 March "
        "2026, for plant North in Hall 3, revision B, with 12 columns, 6 rows without headers, dashed "
        "conductors and the variable volt = 四百. Add one more row and the text 'Arrêt 急停', and save it as "
        "plan.qet."
    )
    toolkit = "Qt"
    packages = ("qelectrotech",)
    # The app scales itself by 100/96 on this screen.
    reference = steps(
        "open = qelectrotech",
        "window = maximize",
        'click button "New"',
        'click button "Folio properties"',
        "set Title = 配电柜 é",
        "set Author = Zoé Li",
        "set Plant = North",
        "set Location = Hall 3",
        "set Rev index = B",
        'set incrementor "Columns" = 12',
        'set incrementor "Rows" = 6',
        'set checkbox "Display headers" @1 = off',
        'click radiobutton "Fixed date"',
        # `set` cannot enter a month's name, so the date is typed over.
        'key group "Title block informations" > incrementor = home',
        "key = shift+right",
        "type = 15Mar2026",
        'click tab "Custom"',
        "set table > cell @1 = volt",
        "set table > cell @2 = 四百",
        'click tab "Appearance"',
        "set Style = Dashed line",
        'click button "OK"',
        'click menu "Edit" > menuitem "Add row"',
        'click menu "Project" > menuitem "Project properties"',
        "set Project title = Usine é 工厂",
        # The dialog reaches beyond the screen.
        'key button "OK" = space',
        'click checkbox "Add a textfield"',
        "click canvas",
        "type = Arrêt 急停",
        'click button "Save"',
        "set File name = $WORK/plan.qet",
        'click button "Save"',
    )

    def check(self, stage: Stage, answer: str) -> bool:
        project = ElementTree.fromstring(stage.read("plan.qet"))
        [folio] = project.findall("diagram")
        wanted = {
            "title": "配电柜 é",
            "author": "Zoé Li",
            "date": "20260315",
            "plant": "North",
            "locmach": "Hall 3",
            "indexrev": "B",
            "cols": "12",
            "rows": "7",
            "displaycols": "true",
            "displayrows": "false",
        }
        return (
            project.get("title") == "Usine é 工厂"
            and wanted.items() <= folio.attrib.items()
            and folio.findtext("properties/property[@name='volt']") == "四百"
            and folio.find("defaultconductor[@style='line-style: dashed;']") is not None
            and any(">Arrêt 急停<" in text.get("text", "") for text in folio.findall("inputs/input"))
        )
