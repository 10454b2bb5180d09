"""Settings on every tab of LXTerminal's preferences."""

from ..stage import Stage
from ..task import steps
from .job import Job


class LXTerminal(Job):
    sentence = (
        "In LXTerminal's preferences, choose the Tango palette on a Very Dark Blue background, DejaVu Sans "
        "Mono Bold 13, a blinking underline cursor and the visual bell, and forbid bold. Put the tabs at the "
        "bottom, keep 5000 lines, make windows 100 by 30, and hide the scroll bar and the Close buttons. "
        "Select words by '-A-Za-z0-9é中_', and do not confirm closing. Make Ctrl+Alt+T open a tab and "
        "Ctrl+Alt+R name it."
    )
    toolkit = "GTK 3"
    packages = ("lxterminal",)
    # The checkboxes and the background's button have no names, so they are counted.
    reference = steps(
        "open = lxterminal",
        'click menu "Edit" > menuitem "Preferences"',
        "set Palette = Tango",
        'click radiobutton "Underline"',
        'click button "Monospace Regular"',
        'click cell "DejaVu Sans Mono Bold"',
        "set incrementor = 13",
        'click button "Select"',
        "set checkbox @1 = on",
        "set checkbox @3 = on",
        "set checkbox @5 = off",
        'click tab "Style" > button @18',
        'click radiobutton "Very Dark Blue"',
        'click button "Select"',
        'click tab "Display"',
        "set Tab panel position = Bottom",
        "set Scrollback lines = 5000",
        "set Default window size = 100",
        'set incrementor "x" = 30',
        'set tab "Display" > checkbox @2 = on',
        'set tab "Display" > checkbox @3 = on',
        'click tab "Advanced"',
        "set Select-by-word characters = -A-Za-z0-9é中_",
        'set tab "Advanced" > checkbox @1 = on',
        'click tab "Shortcuts"',
        # These fields record the keys that are pressed in them.
        "key New Tab = ctrl+alt+t",
        "key Name Tab = ctrl+alt+r",
        'click button "OK"',
    )

    def check(self, stage: Stage, answer: str) -> bool:
        wanted = {
            "fontname=DejaVu Sans Mono Bold 13",
            "bgcolor=rgb(26,95,180)",
            "palette_color_2=rgb(78,154,6)",
            "disallowbold=true",
            "boldbright=false",
            "cursorblinks=true",
            "cursorunderline=true",
            "audiblebell=false",
            "visualbell=true",
            "tabpos=bottom",
            "scrollback=5000",
            "geometry_columns=100",
            "geometry_rows=30",
            "hidescrollbar=true",
            "hidemenubar=false",
            "hideclosebutton=true",
            "hidepointer=false",
            "selchars=-A-Za-z0-9é中_",
            "disablef10=false",
            "disablealt=false",
            "disableconfirm=true",
            "new_window_accel=<Primary><Shift>n",
            "new_tab_accel=<Primary><Alt>t",
            "name_tab_accel=<Primary><Alt>r",
        }
        return wanted <= set(stage.read("../home/.config/lxterminal/lxterminal.conf").splitlines())
