"""A number field and a node that uses it, in a new TreeLine outline."""

import json

from ..stage import Stage
from ..task import steps
from .job import Job


class TreeLine(Job):
    sentence = (
        "In TreeLine, give the default type a number field Price with the format 0.00, the prefix EUR and the "
        "default value 5, and give its field Name three lines. Add a child 'Größe' with a price of 12.5. Save "
        "it here as parts.trln."
    )
    toolkit = "Qt 5"
    packages = ("treeline",)
    reference = steps(
        "open = treeline",
        'click button "OK"',
        'click menu "Data" > menuitem "Configure Data Types"',
        'click tab "Field List"',
        'click button "New Field"',
        "set textfield = Price",
        'click button "OK"',
        'click tab "Field Config"',
        "set Field Type = Number",
        "set Prefix = EUR",
        'set textfield "Output Format" = 0.00',
        'set combobox "Default Value for New Nodes" = 5',
        "set Field = Name",
        "set Number of text lines = 3",
        'click button "OK"',
        'click button "Add Child"',
        "type = Größe",
        "key = enter",
        'click tab "Data Edit"',
        'set cell "5.00" = 12.5',
        'click button "Save"',
        "set File name = $WORK/parts.trln",
        "key = enter",
    )

    def check(self, stage: Stage, answer: str) -> bool:
        saved = json.loads((stage.work / "parts.trln").read_text(encoding="utf-8"))
        [kind] = saved["formats"]
        main, child = sorted(saved["nodes"], key=lambda node: not node["children"])
        fields = [
            {"fieldname": "Name", "fieldtype": "Text", "lines": 3},
            {"fieldname": "Price", "fieldtype": "Number", "format": "0.00", "init": "5", "prefix": "EUR"},
        ]
        return bool(
            kind["fields"] == fields
            and main["data"] == {"Name": "Main"}
            and main["children"] == [child["uid"]]
            and child["data"] == {"Name": "Größe", "Price": "12.5"}
        )
