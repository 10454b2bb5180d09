"""A note in a new notebook, some preferences and an export in Gnote."""

from ..stage import Stage
from ..task import steps
from .job import Job


class Gnote(Job):
    sentence = (
        "In Gnote, always rename links, turn automatic bullets off, use Serif Italic 14, highlight WikiWords "
        "and enable Export to HTML. Write an important note 'Café 计划' in a new notebook 'Voyages 旅行', with "
        "the line 'Book the train to Zürich.' and then 'Passport' in bold. Export it alone as 'plan é.html'."
    )
    toolkit = "GTK 3"
    packages = ("gnote",)
    reference = steps(
        "open = gnote",
        'right_click cell "Unfiled"',
        'click menuitem "New..."',
        "set Notebook name = Voyages 旅行",
        "click Create",
        'click cell "All"',
        # The buttons of the two menus have no names.
        "click button @1",
        "click Preferences",
        "set When renaming a linked note = Always rename links",
        "set Enable auto-bulleted lists = off",
        "set Use custom font = on",
        'click button "11"',
        'click cell "Serif Italic"',
        "set incrementor = 14",
        "click Select",
        'click tab "Links"',
        "set Highlight WikiWords = on",
        'click tab "Plugins"',
        'click cell "Tools"',
        "key = +",
        'click cell "Export to HTML"',
        'click button "Enable"',
        'click button "Close"',
        'click button "Add"',
        "set textfield = Café 计划\n\nBook the train to Zürich.",
        "key textfield = ctrl+end enter ctrl+b",
        "type = Passport",
        "click button @3",
        # What is checked in a popover never reads as checked, so a click there is reported as failed.
        'key checkbox "Important" = space',
        'click button "Notebook"',
        'key radiobutton "Voyages 旅行" = space',
        'click button "Back"',
        'click button "Export to HTML*"',
        'set textfield "Name" = $WORK/plan é.html',
        "set Export linked notes = off",
        'click button "Save"',
        # Gnote saves a note four seconds after its last change.
        "wait = 5",
    )

    def check(self, stage: Stage, answer: str) -> bool:
        saved = stage.read_ini("../home/.config/glib-2.0/settings/keyfile")
        settings = saved["org/gnome/gnote"]
        wanted = {
            "note-rename-behavior": "2",
            "enable-bulleted-lists": "false",
            "enable-custom-font": "true",
            "custom-font-face": "'Serif Italic 14'",
            "enable-wikiwords": "true",
        }
        parts = (
            "<title>Café 计划</title>",
            "Book the train to Zürich.\n<bold>Passport</bold>",
            "<tag>system:notebook:Voyages 旅行</tag>",
        )
        notes = [
            note
            for note in (stage.work / "../home/.local/share/gnote").glob("*.note")
            if all(part in note.read_text(encoding="utf-8") for part in parts)
        ]
        return (
            len(notes) == 1
            and notes[0].stem in settings["menu-pinned-notes"]
            and all(settings[key] == value for key, value in wanted.items())
            and "Book the train to Zürich.\n<b>Passport</b>" in stage.read("plan é.html")
        )
