"""A formatted page, some preferences and a theme in FocusWriter."""

from ..stage import Stage
from ..task import steps
from .job import Job


class FocusWriter(Job):
    sentence = (
        "In FocusWriter, write the heading 'Café 日记', the line 'The cat sat. The Cat ran.', and 'End' in "
        "bold at the right. Replace cat with 猫é, minding case, and save as 日记é.fodt. Choose a block "
        "cursor, the divider §章, RTF by default, Ctrl+Alt+T for Themes, a daily goal of 750 words with "
        "streaks from 80%, a page count at 300 words a page, a toolbar of text with Print and without Cut, "
        "and the theme Old School."
    )
    toolkit = "Qt"
    packages = ("focuswriter",)
    reference = steps(
        "open = focuswriter",
        "type textfield = Café 日记\nThe cat sat. The Cat ran.\nEnd",
        "key = shift+home",
        'click menu "Format" > menuitem "Bold"',
        'click menu "Format" > menuitem "Align Right"',
        "key = ctrl+home",
        'click menu "Format" > menuitem "Heading 1"',
        'click button "Replace"',
        "set Search for = cat",
        "set Replace with = 猫é",
        "set Ignore case = off",
        "click Replace All",
        "click Yes",
        'click button "Close"',
        'click menu "File" > menuitem "Save As"',
        "set Files of type = OpenDocument Flat XML (*.fodt)",
        "set File name = 日记é.fodt",
        'click button "Save"',
        'click menu "Settings" > menuitem "Preferences"',
        "set Block insertion cursor = on",
        "set Divider = §章",
        "set Default format = Rich Text Format (*.rtf)",
        'click tab "Shortcuts"',
        'click cell "Themes*"',
        'key textfield "Shortcut" = ctrl+alt+t',
        'click tab "Daily Goal"',
        'click radiobutton "Words"',
        "set incrementor @2 = 750",
        "set Minimum progress for streaks = 80",
        'click tab "Statistics"',
        "set Page count = on",
        "set incrementor @3 = 300",
        'click tab "Toolbar"',
        "set Text Position = Text Only",
        # `set` does not switch the items of this list, but the space bar does.
        'click listitem "Cut"',
        "key = space",
        'click listitem "Print"',
        "key = space",
        'click button "OK"',
        'click button "Themes"',
        "click Old School",
        'click button "Close"',
    )

    def check(self, stage: Stage, answer: str) -> bool:
        page = stage.read("日记é.fodt")
        parts = (
            '"Heading-1">Café 日记</text:h>',
            '"Normal">The 猫é sat. The Cat ran.</text:p>',
            '"P1"><text:span text:style-name="T1">End</text:span>',
            '<style:text-properties fo:font-weight="bold"/>',
            '<style:paragraph-properties fo:text-align="right"/>',
        )
        saved = stage.read_ini("../home/.config/GottCode/FocusWriter.conf")
        wanted = {
            ("Edit", "BlockCursor"): "true",
            ("SceneList", "Divider"): "§章",
            ("Save", "DefaultFormat"): "rtf",
            ("Shortcuts", "Themes"): "Ctrl+Alt+T",
            ("Goal", "Type"): "2",
            ("Goal", "Words"): "750",
            ("Goal", "StreakMinimum"): "80",
            ("Stats", "ShowPages"): "true",
            ("Stats", "WordsPerPage"): "300",
            ("Toolbar", "Style"): "1",
            ("ThemeManager", "Theme"): "oldschool",
        }
        return (
            all(part in page for part in parts)
            and all(saved[group][key] == value for (group, key), value in wanted.items())
            and {"^Cut", "Print"} <= set(saved["Toolbar"]["Actions"].split(", "))
        )
