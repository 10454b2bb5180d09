"""A saved session in PuTTY, which is never opened."""

from ..stage import Stage
from ..task import steps
from .job import Job


class Putty(Job):
    sentence = (
        "In PuTTY, save a session “Labo été” for Rlogin to lab.invalid on port 2513 as zoë, with CITY set to "
        "北京. Its window has 132 columns, the scrollbar on the left and the title “实验室 café”, and never "
        "closes on exit. Use KOI8-R, make bold cyan 12, 200, 255, and log all output to 日志.log. Do not "
        "connect."
    )
    toolkit = "GTK 3"
    packages = ("putty",)
    reference = steps(
        "open = putty",
        "set Host Name (or IP address) = lab.invalid",
        "set combobox = Rlogin",
        "set Port = 2513",
        'click radiobutton "Never"',
        'click cell "Window"',
        "set Columns = 132",
        "set Scrollbar on left = on",
        'click cell "Behaviour"',
        "set Window title = 实验室 café",
        'click cell "Translation"',
        'set combobox "Remote character set" = KOI8-R',
        'click cell "Data"',
        "set Auto-login username = zoë",
        "set Variable = CITY",
        "set Value = 北京",
        'click button "Add"',
        'click cell "Colours"',
        'click cell "ANSI Cyan Bold"',
        "set Red = 12",
        "set Green = 200",
        'click cell "Logging"',
        'click radiobutton "All session output"',
        'click button "Browse"',
        'set dialog > textfield "Name" = 日志.log',
        # The main window has an Open button too, and that one would connect.
        'click dialog "Select session log*" > button "Open"',
        'click cell "Session"',
        "set Saved Sessions = Labo été",
        'click button "Save"',
    )

    def check(self, stage: Stage, answer: str) -> bool:
        wanted = {
            "HostName=lab.invalid",
            "Protocol=rlogin",
            "PortNumber=2513",
            "CloseOnExit=0",
            "TermWidth=132",
            "ScrollbarOnLeft=1",
            "WinTitle=实验室 café",
            "LineCodePage=KOI8-R",
            "UserName=zoë",
            "Environment=CITY=北京",
            "Colour19=12,200,255",
            "LogType=2",
            f"LogFileName={stage.work}/日志.log",
        }
        return wanted <= set(stage.read("../home/.putty/sessions/Labo%20%C3%A9t%C3%A9").splitlines())
