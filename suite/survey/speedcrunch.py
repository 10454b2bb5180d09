"""A saved session with variables, and some settings, in SpeedCrunch."""

import json

from ..stage import Stage
from ..task import steps
from .job import Job


class SpeedCrunch(Job):
    sentence = (
        "In SpeedCrunch, use degrees, 3 digits, no automatic result reuse, Solarized Light and underlined "
        "DejaVu Sans Mono 14. Define width = 12.5 with the comment '宽度 é', höhe = 8*sin(30), "
        "area(a;b) = a*b, x = 7*6 on the keypad, and ly as the constant Light Year. Delete the variable ly "
        "again, save the session as 会话é.json and quit."
    )
    toolkit = "Qt"
    packages = ("speedcrunch",)
    reference = steps(
        "open = speedcrunch",
        "window = maximize",
        'click menu "Settings" > menuitem "Degree"',
        'click menu "Settings" > menuitem "3 Digits"',
        'set menu "Settings" > menuitem "Automatic Result Reuse" = off',
        'click menu "Settings" > menuitem "Solarized Light"',
        # The editor has no name of its own, and is the second field while no dock is open.
        "set textfield @2 = width = 12.5 ? 宽度 é",
        "key = enter",
        "set textfield @2 = höhe = 8*sin(30)",
        "key = enter",
        "set textfield @2 = area(a;b) = a*b",
        "key = enter",
        'click menu "View" > menuitem "Keypad"',
        'click button "x="',
        'click button "7"',
        'click button "∗"',
        'click button "6"',
        'click button "="',
        'click menu "View" > menuitem "Variables"',
        'click menu "View" > menuitem "Constants"',
        'set group "Constants" > textfield "Search" = light',
        "set Category = Astronomy",
        'double_click cell "Light Year"',
        "key = home",
        "type = ly=",
        "key = enter",
        'click tab "Variables"',
        'click menu "Settings" > menuitem "Font"',
        'click listitem "DejaVu Sans Mono"',
        "set Size = 14",
        "set Underline = on",
        'click button "OK"',
        'click cell "ly"',
        "key = delete",
        'click menu "Session" > menuitem "Save"',
        "set File name = 会话é.json",
        'click button "Save"',
        'click menu "Session" > menuitem "Quit"',
    )

    def check(self, stage: Stage, answer: str) -> bool:
        session = json.loads(stage.read("会话é.json"))
        variables = {
            variable["identifier"]: float(variable["value"]["numeric_value"]["value"])
            for variable in session["variables"]
            if variable["type"] == "User"
        }
        history = ["width = 12.5 ? 宽度 é", "höhe = 8*sin(30)", "area(a;b) = a*b", "x=7*6"]
        settings = stage.read("../home/.config/SpeedCrunch/SpeedCrunch.ini").splitlines()
        wanted = {
            r"Display\ColorSchemeName=Solarized Light",
            r"Format\Precision=3",
            r"General\AngleMode=d",
            r"General\AutoAns=false",
        }
        font = next(line for line in settings if "DisplayFont=" in line).split('"')[1].split(",")
        return (
            variables == {"width": 12.5, "höhe": 4, "x": 42}
            and session["functions"] == [{"name": "area", "args": ["a", "b"], "expression": "a*b"}]
            and [entry["expression"] for entry in session["history"]] == [*history, "ly=9.4607304725808e15"]
            and wanted <= set(settings)
            # Qt stores the family first, then the size, and the underline seventh.
            and (font[0], font[1], font[6]) == ("DejaVu Sans Mono", "14", "1")
        )
