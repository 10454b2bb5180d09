"""A tree of notes with tags, formats and a table in FeatherNotes."""

from xml.etree import ElementTree

from ..stage import Stage
from ..task import steps
from .job import Job


class FeatherNotes(Job):
    sentence = (
        "In FeatherNotes, make a note “Voyage 北京” tagged “été, 旅行”, with the bold, centred lines "
        "“Café at nine” and “第二行”. Give it a child Budget with a table of 3 rows and 2 columns, and "
        "“Hôtel” below that. Use DejaVu Serif 18 for the document. Have the window start 820 wide, keep 7 "
        "recent files, write dates as yyyy年MM月 and save every 12 minutes. Save it as 旅行.fnx and quit."
    )
    toolkit = "Qt"
    packages = ("feathernotes", "fonts-dejavu-core")
    reference = steps(
        "open = feathernotes",
        'click button "New Note"',
        'set cell "New Node" = Voyage 北京',
        "set textfield = Café at nine\n第二行",
        'click menu "Tree" > menuitem "Tags"',
        'set dialog "Tags" > textfield = été, 旅行',
        'click button "OK"',
        "key textfield = ctrl+a",
        'set checkbox "Bold" = on',
        'set checkbox "Center" = on',
        'click menu "Tree" > menuitem "Append Child"',
        'click cell "New Node"',
        'set cell "New Node" = Budget',
        'click menu "Format" > menuitem "Insert Table"',
        "set Rows = 3",
        "set Columns = 2",
        'click button "OK"',
        'click menu "Options" > menuitem "Document Font"',
        'click listitem "DejaVu Serif"',
        'click listitem "18"',
        'click button "OK"',
        "type textfield = Hôtel",
        'click menu "Options" > menuitem "Preferences"',
        "set Remember window size = off",
        "set Start with this size = 820",
        'click tab "Files"',
        "set Number of recent files = 7",
        'click tab "Text"',
        "set Date and time format = yyyy年MM月",
        "set Auto-save every = on",
        "set incrementor = 12",
        'click button "Close"',
        'click menu "File" > menuitem "Save As"',
        "set File name = $WORK/旅行.fnx",
        'click button "Save"',
        'click menu "File" > menuitem "Quit"',
    )
    options = {
        "size=none",
        "startSize=@Size(820 500)",
        "recentFilesNumber=7",
        r"dateFormat=yyyy\x5e74MM\x6708",
        "autoSave=12",
    }

    def check(self, stage: Stage, answer: str) -> bool:
        notes = ElementTree.fromstring(stage.read("旅行.fnx"))
        trip = notes.findtext("node[@name='Voyage 北京'][@tag='été, 旅行']", "")
        table, _, below = notes.findtext("node/node[@name='Budget']", "").partition("</table>")
        return (
            notes.get("txtfont", "").startswith("DejaVu Serif,18,")
            and all(f'font-weight:600;">{line}<' in trip for line in ("Café at nine", "第二行"))
            and trip.count('align="center"') == 2
            and (table.count("<tr>"), table.count("<td>")) == (3, 6)
            and ">Hôtel<" in below
            and self.options <= set(stage.read("../home/.config/feathernotes/fn.conf").splitlines())
        )
