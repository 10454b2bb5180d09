"""A connection profile and some preferences in Remmina. Nothing is ever connected to."""

from pathlib import Path

from ..stage import Stage
from ..task import steps
from .job import Job


def lines(file: Path) -> set[str]:
    return set(file.read_text(encoding="utf-8").splitlines())


class Remmina(Job):
    sentence = (
        "In Remmina, save an RDP profile 'Büro 北京' without connecting: group Équipe, labels 'work,test', "
        "server desk.invalid:3390, user rené of the domain CORP, a left-handed mouse, 1024x768 at 16 bpp, "
        "good quality, TLS security, no clipboard sync, and the note 'Première 第二'. In the preferences, "
        "make a double click edit, scale bilinearly, auto-scroll by 25, and group tabs by protocol. Always "
        "show notes, but not tabs."
    )
    toolkit = "GTK 3"
    packages = ("remmina", "remmina-plugin-rdp")
    reference = steps(
        "open = remmina",
        'click button "New"',
        'set textfield "Name" = Büro 北京',
        "set Group = Équipe",
        "set Labels = work,test",
        "set Server = desk.invalid:3390",
        "set Username = rené",
        "set Domain = CORP",
        "set Left-handed mouse support = on",
        'click tab "Notes"',
        'set tab "Notes" > textfield = Première 第二',
        'click tab "Advanced"',
        # Some dropdowns are named after the id of their choice.
        'set combobox "0" = Good',
        "set Security protocol negotiation = TLS protocol security",
        'click tab "Basic"',
        'click radiobutton "Custom"',
        'set tab "Basic" > combobox @4 = 1024x768',
        'set combobox "99" = High colour (16 bpp)',
        'click tab "Advanced"',
        "scroll = down 40",
        "set Turn off clipboard sync = on",
        'click button "Save"',
        # The items of the main menu are not in the outline.
        "key = ctrl+p",
        "set Double-click action = Edit settings",
        "set Scaling quality = Bilinear",
        "set Step size for auto-scroll = 25",
        'click tab "Appearance"',
        "set Always show notes = on",
        "set Tabs grouping = By protocol",
        "set Always show tabs = off",
        'click button "Close" @2',
    )

    def check(self, stage: Stage, answer: str) -> bool:
        home = stage.root / "home"
        [profile] = (home / ".local/share/remmina").glob("*.remmina")
        wanted = {
            "name=Büro 北京",
            "protocol=RDP",
            "group=Équipe",
            "labels=work,test",
            "server=desk.invalid:3390",
            "username=rené",
            "domain=CORP",
            "left-handed=1",
            "resolution_width=1024",
            "resolution_height=768",
            "colordepth=16",
            "quality=2",
            "security=tls",
            "disableclipboard=1",
            "notes_text=Première%20第二",
            # A turn of the wheel over its dropdown would change this.
            "network=none",
        }
        preferences = {
            "default_action=1",
            "scale_quality=2",
            "auto_scroll_step=25",
            "tab_mode=1",
            "always_show_notes=true",
            "always_show_tab=false",
        }
        return wanted <= lines(profile) and preferences <= lines(home / ".config/remmina/remmina.pref")
