"""Grisbi, which keeps household accounts."""

from xml.etree import ElementTree

from ..stage import Stage
from ..task import steps
from .job import Job


class Grisbi(Job):
    sentence = (
        "In Grisbi, start home.gsb for Harbour House, in Swiss francs and with dates as yyyy-mm-dd. "
        "Add the bank account Everyday, which opens with 1250.50. Enter a direct debit of 42.75 to "
        "Corner Bakery on 2026-03-14 under Food : Bread, and a transfer of 900 from Northwind on "
        "2026-03-20 under Salary. Save it."
    )
    toolkit = "GTK 3"
    packages = ["grisbi"]
    reference = steps(
        "open = grisbi",
        *['click button "Forward"'] * 3,
        'set textfield "Filename" = $WORK/home.gsb',
        'set textfield "Name of accounting entity" = Harbour House',
        'click radiobutton "yyyy-mm-dd."',
        'click button "Forward"',
        'click cell "Switzerland"',
        *['click button "Forward"'] * 3,
        'click button "Close"',
        *['click button "Forward"'] * 2,
        'set textfield "Opening balance" = 1250.50',
        'click button "Forward"',
        "set textfield = Everyday",
        'click button "Close"',
        "window = maximize",
        'click cell "Everyday"',
        'click button "New transaction"',
        # The form's fields have no names. They come as category, credit, debit, payee and date.
        "set textfield @5 = 2026-03-14",
        "set textfield @4 = Corner Bakery",
        "set textfield @3 = 42.75",
        "set textfield @1 = Food : Bread",
        "set combobox = Direct debit",
        'click button "Validate"',
        'click button "New transaction"',
        "set textfield @5 = 2026-03-20",
        "set textfield @4 = Northwind",
        "set textfield @2 = 900",
        "set textfield @1 = Salary",
        "set combobox = Transfer",
        'click button "Validate"',
        'click menu "File" > menuitem "Save"',
        'click button "Save"',
    )

    def check(self, stage: Stage, answer: str) -> bool:
        book = ElementTree.fromstring(stage.read("home.gsb"))

        def value(path: str, key: str) -> str | None:
            found = book.find(path)
            return None if found is None else found.get(key)

        entries = [
            (
                entry.get("Dt"),
                entry.get("Am"),
                value(f"Party[@Nb='{entry.get('Pa')}']", "Na"),
                value(f"Category[@Nb='{entry.get('Ca')}']", "Na"),
                value(f"Sub_category[@Nbc='{entry.get('Ca')}'][@Nb='{entry.get('Sca')}']", "Na"),
                value(f"Payment[@Number='{entry.get('Pn')}']", "Name"),
            )
            for entry in book.iter("Transaction")
        ]
        settings = [
            value("General", "File_title"),
            value("General", "Date_format"),
            value("Currency", "Ico"),
            value("Account", "Name"),
            value("Account", "Initial_balance"),
        ]
        return settings == ["Harbour House", "%Y-%m-%d", "CHF", "Everyday", "1250.50"] and entries == [
            ("03/14/2026", "-42.75", "Corner Bakery", "Food", "Bread", "Direct debit"),
            ("03/20/2026", "900.00", "Northwind", "Salary", None, "Transfer"),
        ]
