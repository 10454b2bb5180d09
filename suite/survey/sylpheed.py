"""A contact and some preferences in Sylpheed, which has no account and stays offline."""

from xml.etree import ElementTree

from ..stage import Stage
from ..task import steps
from .job import Job

PROFILE = "../home/.sylpheed-2.0"


class Sylpheed(Job):
    sentence = (
        "In Sylpheed, with no account, add Zoë Müller (nickname zo) to the personal address book: "
        "zoe@home.example (remark: home) and zoe@work.example (alias Dr Müller, remark: work), the work one "
        "first. Give her the attributes phone 555 0100, fax none and city Bern, and then delete the fax. "
        "Have messages wrap on input at 66 characters, drafts saved every 3 minutes, and base64 for transfer."
    )
    toolkit = "GTK 2"
    packages = ("sylpheed", "libgail-common", "libatk-adaptor")
    reference = steps(
        "open = env GTK_MODULES=gail:atk-bridge sylpheed",
        'click button "OK"',
        'click button "Cancel"',
        'click button "Yes"',
        'expect button "You are offline*"',
        'click menu "Tools" > menuitem "Address book"',
        'click cell "Personal address"',
        'click button "Add"',
        "set Display Name = Zoë Müller",
        "set First Name = Zoë",
        "set Last Name = Müller",
        "set Nick Name = zo",
        'click tab "E-Mail Address"',
        "set E-Mail Address = zoe@home.example",
        "set Remarks = home",
        'click button "Add"',
        "set E-Mail Address = zoe@work.example",
        "set Alias = Dr Müller",
        "set Remarks = work",
        'click button "Add"',
        'click button "Move Up"',
        'click tab "User Attributes"',
        "set Name = phone",
        "set Value = 555 0100",
        'click button "Add"',
        "set Name = fax",
        "set Value = none",
        'click button "Add"',
        "set Name = city",
        "set Value = Bern",
        'click button "Add"',
        'click cell "fax"',
        'expect textfield "Name" = fax',
        'click button "Delete"',
        'click button "OK"',
        'click button "Close"',
        'click menu "Configuration" > menuitem "Common preferences"',
        'click tab "Compose"',
        'click tab "Editor"',
        "set Wrap messages at = 66",
        "set Wrap on input = on",
        "set Auto-save to draft = on",
        "set every = 3",
        'click tab "Send"',
        'click tab "Encoding"',
        "set Transfer encoding = base64",
        'click button "OK"',
    )

    def set_up(self, stage: Stage) -> None:
        stage.write(
            f"{PROFILE}/sylpheedrc", "[Common]\nonline_mode=0\nstartup_online_mode=0\nauto_update_check=0\n"
        )

    def check(self, stage: Stage, answer: str) -> bool:
        books = [ElementTree.parse(path).getroot() for path in (stage.work / PROFILE).glob("addrbook-*.xml")]
        [(book, person)] = [(book, person) for book in books for person in book.iter("person")]
        names = [person.get(key) for key in ("cn", "first-name", "last-name", "nick-name")]
        addresses = [
            [one.get(key) for key in ("email", "alias", "remarks")] for one in person.iter("address")
        ]
        attributes = [(one.get("name"), one.text) for one in person.iter("attribute")]
        saved = stage.read_ini(f"{PROFILE}/sylpheedrc")
        wanted = {
            "linewrap_length": "66",
            "linewrap_auto": "1",
            "enable_autosave": "1",
            "autosave_interval": "3",
            "encoding_method": "1",
        }
        return (
            book.get("name") == "Personal address"
            and names == ["Zoë Müller", "Zoë", "Müller", "zo"]
            and addresses == [["zoe@work.example", "Dr Müller", "work"], ["zoe@home.example", "", "home"]]
            and attributes == [("phone", "555 0100"), ("city", "Bern")]
            and all(saved["Common"][key] == value for key, value in wanted.items())
        )
