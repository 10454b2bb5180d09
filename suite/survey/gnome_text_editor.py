"""A replacement, some preferences and a saved copy in GNOME Text Editor."""

from ..stage import Stage
from ..task import steps
from .job import Job


class GnomeTextEditor(Job):
    sentence = (
        "In GNOME Text Editor, replace Northwind with Contoso Zürich in letter.txt, minding case, add the line "
        "'P.S. 谢谢', and save it as reply.txt with Windows line endings. Show line numbers, indent with 4 "
        "spaces, use Solarized Light, highlight the current line, put the margin at 100, and neither discover "
        "document settings nor restore the session."
    )
    toolkit = "GTK 4"
    packages = ("gnome-text-editor",)
    letter = "Dear Northwind team,\n\nThe northwind blew on the Northwind catalogue.\nRegards to Northwind.\n"
    reference = steps(
        "open = gnome-text-editor letter.txt",
        'click button "Menu"',
        "click Find/Replace",
        "set EditorSearchEntry = Northwind",
        'click button "Search & Replace*"',
        'click button "Toggle search options"',
        "set Case sensitive = on",
        # The second field has no name.
        "set textfield @3 = Contoso Zürich",
        'click button "Replace All"',
        "click Close search",
        'click button "View"',
        "set Line Numbers = on",
        'click button "View"',
        "click Spaces",
        'click button "View"',
        "click Spaces Per Tab",
        'click menuitem "4"',
        'click button "Menu"',
        "click Preferences",
        # The colour schemes have no names.
        "click cell @7",
        "set Highlight Current Line = on",
        "set Margin Position = 100",
        "set Discover Document Settings = off",
        "set Restore Session = off",
        'click button "Close"',
        "type EditorSourceView = \nP.S. 谢谢",
        'click button "Menu"',
        "click Save As",
        'set textfield "Name" = reply.txt',
        # The dialog is read from pixels, and the choices of its dropdown are not.
        'click textfield "Line Ending"',
        "key = down down enter",
        "click Save",
    )

    def set_up(self, stage: Stage) -> None:
        stage.write("letter.txt", self.letter)

    def check(self, stage: Stage, answer: str) -> bool:
        reply = self.letter.replace("Northwind", "Contoso Zürich") + "P.S. 谢谢\n"
        saved = stage.read_ini("../home/.config/glib-2.0/settings/keyfile")
        wanted = {
            "show-line-numbers": "true",
            "indent-style": "'space'",
            "tab-width": "4",
            "style-scheme": "'solarized-light'",
            "highlight-current-line": "true",
            "right-margin-position": "100",
            "discover-settings": "false",
            "restore-session": "false",
        }
        return (
            (stage.work / "reply.txt").read_bytes() == reply.replace("\n", "\r\n").encode()
            and stage.read("letter.txt") == self.letter
            and all(saved["org/gnome/TextEditor"][key] == value for key, value in wanted.items())
        )
