"""A replacement, some settings and a saved copy in JuffEd."""

from ..stage import Stage
from ..task import steps
from .job import Job


class JuffEd(Job):
    sentence = (
        "In JuffEd, replace the whole word Northwind with 'Zürich 公司' in letter.txt, minding case, remove "
        "line 3, add the line 'P.S. 谢谢', and save it as 'réponse 回.txt' with Windows line endings. Make no "
        "backups, strip trailing spaces, use DejaVu Serif 13, mark column 100, indent with 3 spaces, put "
        "the tabs at the bottom, and quit."
    )
    toolkit = "Qt"
    packages = ("juffed", "fonts-dejavu-core")
    reference = steps(
        "open = juffed $WORK/letter.txt",
        'click menu "Search" > menuitem "Replace"',
        "set Case sensitive = on",
        'set textfield "Find:" = Northwind',
        # The dropdown of search modes has no name.
        "set combobox @2 = Whole words",
        'set textfield "Replace:" = Zürich 公司',
        "click Replace all",
        'click menu "Search" > menuitem "Go to line"',
        "set incrementor = 3",
        "click OK",
        'click menu "Edit" > menuitem "Remove lines"',
        "key textfield @1 = ctrl+end",
        "type = P.S. 谢谢\n",
        'click menu "Tools" > menuitem "Settings"',
        "set Make backup copy when save file = off",
        "set Strip trailing spaces = on",
        'click cell "Editor"',
        'set combobox "Font" = DejaVu Serif',
        "set Size = 13",
        "set Line length indicator = on",
        'set incrementor "Indentation Settings" = 100',
        "set Tabstop width = 3",
        "set Replace tabs with spaces = on",
        'click cell "View"',
        "set Tabs position = South",
        "click OK",
        'click menu "Format"',
        # A click on the submenu Line endings fails, as if it were out of view.
        "key = down down right",
        'click menuitem "Win"',
        'click menu "File" > menuitem "Save as"',
        "set File name = réponse 回.txt",
        'click button "Save"',
        # JuffEd writes its settings as it quits.
        "close",
    )
    letter = "Dear Northwind team,\nThe northwind blew on Northwind and Northwinds.\nremove me\nRegards\n"

    def set_up(self, stage: Stage) -> None:
        stage.write("letter.txt", self.letter)

    def check(self, stage: Stage, answer: str) -> bool:
        reply = (
            "Dear Zürich 公司 team,\r\nThe northwind blew on Zürich 公司 and Northwinds.\r\n"
            "Regards\r\nP.S. 谢谢\r\n"
        )
        saved = stage.read_ini("../home/.config/juff/juffed.ini")
        wanted = {
            ("main", "makeBackupOnSave"): "false",
            ("main", "stripTrailingSpaces"): "true",
            ("main", "tabPosition"): "1",
            ("editor", "fontFamily"): "DejaVu Serif",
            ("editor", "fontSize"): "13",
            ("editor", "lineLengthIndicator"): "100",
            ("editor", "tabStopWidth"): "3",
            ("editor", "replaceTabsWithSpaces"): "true",
        }
        return (
            (stage.work / "réponse 回.txt").read_bytes() == reply.encode()
            and stage.read("letter.txt") == self.letter
            and all(saved[section][key] == value for (section, key), value in wanted.items())
        )
