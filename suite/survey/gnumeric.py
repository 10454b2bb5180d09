"""A small formatted table in Gnumeric, whose grid has no tree."""

import gzip
from xml.etree import ElementTree

from ..stage import Stage
from ..task import steps
from .job import Job


class Gnumeric(Job):
    sentence = (
        "In Gnumeric, make a table with the bold headings Item and Price, Zürich tea at 12.5, Rope at 7, and "
        "a Total that sums them. Put Paid in A6. Give the three numbers 3 decimals and a thousands separator, "
        "align them right with an indent of 2, wrap them, and make them 14 points, struck through and doubly "
        "underlined. Make their column 160 pixels wide, name the sheet Costs, and save it as costs.gnumeric."
    )
    toolkit = "GTK 3"
    packages = ("gnumeric",)
    reference = steps(
        "open = gnumeric",
        # Tabs are pasted, so Gnumeric imports the text. It would not take a formula from it.
        "type = Item\tPrice\nZürich tea\t12.5\nRope\t7\nTotal\n",
        "click Finish",
        # The second field is the cell's address, and the third is its content.
        "set textfield @2 = B4",
        "key = enter",
        "type = =sum(B2:B3)\n",
        "set textfield @2 = A6",
        "key = enter",
        "set textfield @3 = Paid",
        "key = enter",
        "set textfield @2 = A1:B1",
        "key = enter",
        'click button "Bold"',
        "set textfield @2 = B2:B4",
        "key = enter",
        'click menu "Format" > menu "Cells" > menuitem "Format"',
        'click cell "Number"',
        "set Decimal places = 3",
        "set Use separator for 1000s = on",
        'click tab "Alignment"',
        "set Right = on",
        "set Indent = 2",
        "set Wrap text = on",
        'click tab "Font"',
        "set Size = 14",
        # The box for Strikethrough has no name, and the choices of Underline are not in the tree.
        "set dialog > checkbox = on",
        'click button "None"',
        "key = down down enter",
        "click OK",
        'click menu "Format" > menu "Column" > menuitem "Width"',
        "set Column width in pixels = 160",
        "click OK",
        'click menu "Format" > menu "Sheet" > menuitem "Rename"',
        "set New Name = Costs",
        "click OK",
        'click button "Save"',
        "set Name = costs.gnumeric",
        'click button "Save"',
    )
    # The type is 60 for text and 40 for a number. A formula has none.
    cells = {
        "A1": ("Item", "60"),
        "B1": ("Price", "60"),
        "A2": ("Zürich tea", "60"),
        "B2": ("12.5", "40"),
        "A3": ("Rope", "60"),
        "B3": ("7", "40"),
        "A4": ("Total", "60"),
        "B4": ("=sum(B2:B3)", None),
        "A6": ("Paid", "60"),
    }
    styles = {
        "A1:B1": {"Bold": "1"},
        "B2:B4": {
            "Format": "#,##0.000",
            "HAlign": "GNM_HALIGN_RIGHT",
            "Indent": "2",
            "WrapText": "1",
            "Unit": "14",
            "StrikeThrough": "1",
            "Underline": "2",
        },
    }

    def check(self, stage: Stage, answer: str) -> bool:
        def address(element: ElementTree.Element, prefix: str = "") -> str:
            column, row = (int(element.attrib[prefix + axis]) for axis in ("Col", "Row"))
            return f"{chr(ord('A') + column)}{row + 1}"

        book = ElementTree.fromstring(gzip.decompress((stage.work / "costs.gnumeric").read_bytes()))
        cells = {address(cell): (cell.text, cell.get("ValueType")) for cell in book.findall(".//{*}Cell")}
        styles = {
            f"{address(region, 'start')}:{address(region, 'end')}": region[0].attrib | region[0][0].attrib
            for region in book.findall(".//{*}StyleRegion")
        }
        widths = {column.get("No"): column.get("Unit") for column in book.findall(".//{*}ColInfo")}
        return (
            book.findtext(".//{*}SheetName") == "Costs"
            and cells == self.cells
            and all(wanted.items() <= styles[area].items() for area, wanted in self.styles.items())
            # The file counts in points.
            and widths["1"] == "120"
        )
