"""A replacement, some settings and a saved copy in Kate."""

from ..stage import Stage
from ..task import steps
from .job import Job


class Kate(Job):
    sentence = (
        "In Kate, replace the whole word Northwind with Contoso Zürich in letter.txt, minding case, add the "
        "line 'P.S. 谢谢', and save it as reply.txt with Windows line endings. Always show whitespace, at size "
        "3, but not tabs. Show the word count, make lines 1.2 times as high, and do not indent wrapped lines "
        "wider than 60%. Put the wrap column at 100, keep 35 clipboard entries, leave the cursor when pasting "
        "by mouse, and enclose with ()[]. Indent as for Python, with tabs that are 8 wide."
    )
    toolkit = "Qt 5"
    packages = ("kate",)
    letter = (
        "Dear Northwind team,\n\nThe northwind blew on the Northwind catalogue.\nGreet the Northwinders.\n"
    )
    reference = steps(
        "open = kate letter.txt",
        'click menu "Edit" > menuitem "Replace"',
        "set Mode = Whole words",
        "set Find = Northwind",
        "set Replace = Contoso Zürich",
        "set Match case sensitive = on",
        "click Replace All",
        "key = escape ctrl+end",
        'type textfield "letter.txt" = P.S. 谢谢',
        'click menu "Tools" > menu "End of Line" > menuitem "Windows/DOS"',
        'click menu "Settings" > menuitem "Configure Kate"',
        "set Show whitespace indicators = Always",
        "set Whitespace indicator size = 3",
        # The box for tab indicators has no name.
        "set dialog > checkbox @1 = off",
        "set Show word count = on",
        "set Line Height Multiplier = 1.2",
        "set Don't indent lines wider than = 60",
        'click listitem "Editing"',
        "set Wrap words at = 100",
        "set Max Clipboard History Entries = 35",
        "set Don't move the text cursor* = on",
        "set Enclosing characters = ()[]",
        'click tab "Indentation"',
        "set Default indentation mode = Python",
        "set Tab width = 8",
        "set Tabulators = on",
        'click button "Save"',
        'click button "Close"',
        'click button "Save As"',
        "set File name = reply.txt",
        'click button "Save"',
    )
    settings = {
        "KTextEditor Document": {
            "Show Spaces": "2",
            "Trailing Marker Size": "3",
            "Show Tabs": "false",
            "Word Wrap Column": "100",
            "Indentation Mode": "python",
            "Tab Width": "8",
            "ReplaceTabsDyn": "false",
        },
        "KTextEditor Renderer": {"Line Height Multiplier": "1.2"},
        "KTextEditor View": {
            "Show Word Count": "true",
            "Dynamic Word Wrap Align Indent": "60",
            "Max Clipboard History Entries": "35",
            "Mouse Paste At Cursor Position": "true",
            "Chars To Enclose Selection": "()[]",
        },
    }

    def set_up(self, stage: Stage) -> None:
        stage.write("letter.txt", self.letter)

    def check(self, stage: Stage, answer: str) -> bool:
        reply = self.letter.replace("Northwind ", "Contoso Zürich ") + "P.S. 谢谢\n"
        saved = stage.read_ini("../home/.config/katerc")
        return (
            (stage.work / "reply.txt").read_bytes() == reply.replace("\n", "\r\n").encode()
            and stage.read("letter.txt") == self.letter
            and all(
                saved[section][key] == value
                for section, values in self.settings.items()
                for key, value in values.items()
            )
        )
