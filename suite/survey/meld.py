"""A merge, some preferences and a text filter in Meld."""

from ..stage import Stage
from ..task import steps
from .job import Job


class Meld(Job):
    sentence = (
        "In Meld, compare a.txt with b.txt, take the last change into the left pane, add the line "
        "'six 六 é' there, and save it as 合并é.txt. Indent with 3 spaces, wrap text, show line numbers, "
        "highlight syntax in Cobalt, and make 'édit 编辑 {file}' the editor. Switch on the text filter for "
        "C comments, and a new one, '注释 é' for ';.*', last but one. Put local revisions on the left, and "
        "the commit margin at 70."
    )
    toolkit = "GTK 3"
    packages = ("meld",)
    left = "one\ntwo\nthree\nfour\nfive\n"
    right = "one\nTWO\nthree\nfour\nFIVE\n"
    reference = steps(
        "open = meld $WORK/a.txt $WORK/b.txt",
        "click Go to the next change",
        "click Push current change to the left",
        'click button "Menu" @1',
        "click Preferences",
        "set Tab width = 3",
        "set Insert spaces instead of tabs = on",
        "set Enable text wrapping = on",
        "set Show line numbers = on",
        "set Use syntax highlighting = on",
        "set combobox = Cobalt",
        "set Use default system editor = off",
        "set Editor command = édit 编辑 {file}",
        'click tab "Text Filters"',
        'set row "C comment" > cell @1 = on',
        'click button "Add"',
        'set cell "label" = 注释 é',
        'set cell "pattern" = ;.*',
        'set row "注释 é" > cell @1 = on',
        "click Move Up",
        'click tab "Version Control"',
        "set Order when comparing file revisions = Left is local, right is remote",
        "set incrementor = 70",
        "close = Preferences",
        # The panes have no names, and the left one is listed second.
        "click textfield @2",
        "key = ctrl+end",
        "type = \nsix 六 é",
        # Save As is the first item.
        'click button "Menu" @1',
        "key = enter",
        'set textfield "Name" = 合并é.txt',
        'click button "Save"',
    )

    def set_up(self, stage: Stage) -> None:
        stage.write("a.txt", self.left)
        stage.write("b.txt", self.right)

    def check(self, stage: Stage, answer: str) -> bool:
        saved = stage.read_ini("../home/.config/glib-2.0/settings/keyfile")
        settings = saved["org/gnome/meld"]
        wanted = {
            "indent-width": "3",
            "insert-spaces-instead-of-tabs": "true",
            "wrap-mode": "'char'",
            "show-line-numbers": "true",
            "highlight-syntax": "true",
            "style-scheme": "'cobalt'",
            "use-system-editor": "false",
            "custom-editor-command": "'édit 编辑 {file}'",
            "vc-left-is-local": "true",
            "vc-commit-margin": "70",
        }
        return (
            stage.read("合并é.txt") == "one\ntwo\nthree\nfour\nFIVE\nsix 六 é\n"
            and (stage.read("a.txt"), stage.read("b.txt")) == (self.left, self.right)
            and wanted.items() <= dict(settings).items()
            and "('C comment', true," in settings["text-filters"]
            and "('注释 é', true, ';.*'), ('Script comment', false," in settings["text-filters"]
        )
