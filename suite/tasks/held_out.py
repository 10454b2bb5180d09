"""Tasks that are reported apart, since the product was tuned on the others."""

import csv
import io
import re

from ..stage import Stage
from ..task import Task, steps
from .apps import create, gradient, png_size
from .office import SALES, SALES_CSV, convert_to_ods, part


class Sort(Task):
    sentence = "用 LibreOffice Calc 打开 sales.ods，按 Sales 从高到低排序，表头不动，然后保存。"
    is_on_desktop = True
    reference = steps(
        "open = calc sales.ods",
        'click cell "B2"',
        'click menu "Data"',
        'click menuitem "Sort Descending"',
        'click menu "File"',
        'click menuitem "Save"',
    )

    def set_up(self, stage: Stage) -> None:
        convert_to_ods(stage, "sales", SALES_CSV)

    def check(self, stage: Stage, answer: str) -> bool:
        cells = re.findall(r"<text:p>([^<]*)", part(stage, "sales.ods", "content.xml"))
        rows = sorted(SALES.items(), key=lambda row: -row[1])
        return cells == ["Region", "Sales", *(str(cell) for row in rows for cell in row)]


class Rotate(Task):
    sentence = "scan.png 扫歪了，用 KolourPaint 把它向右转 90 度，另存为 upright.png。"
    is_on_desktop = True
    reference = steps(
        "open = kolourpaint scan.png",
        'click menu "Image"',
        'click menuitem "Rotate Right"',
        'click menu "File"',
        'click menuitem "Save As"',
        'set textfield "Name" = upright.png',
        "key = enter",
        'click button "Save"',
    )

    def set_up(self, stage: Stage) -> None:
        (stage.work / "scan.png").write_bytes(gradient(200, 120))

    def check(self, stage: Stage, answer: str) -> bool:
        sizes = [png_size((stage.work / name).read_bytes()) for name in ("scan.png", "upright.png")]
        return sizes == [(200, 120), (120, 200)]


class Export(Task):
    sentence = "With DB Browser for SQLite, export the suppliers table of stock.db to suppliers.csv here."
    is_on_desktop = True
    reference = steps(
        "open = sqlitebrowser stock.db",
        'click menu "File"',
        'click menuitem "Export"',
        'click menuitem "Table(s) as CSV file"',
        'click listitem "parts"',
        'click listitem "suppliers"',
        'click button "Save"',
        'set textfield "File name" = $WORK/suppliers.csv',
        "key = enter",
    )

    def set_up(self, stage: Stage) -> None:
        create(
            stage,
            "stock.db",
            "create table parts (name); insert into parts values ('bolt');"
            "create table suppliers (name, city); insert into suppliers values ('Acme, Inc.', '苏州')",
        )

    def check(self, stage: Stage, answer: str) -> bool:
        rows = list(csv.reader(io.StringIO(stage.read("suppliers.csv"))))
        return rows == [["name", "city"], ["Acme, Inc.", "苏州"]]


class Attach(Task):
    sentence = (
        "File a travel claim of 86.40 for 2026-12-03 at $URL in Chromium, with taxi.txt as the receipt."
    )
    is_on_desktop = True
    reference = steps(
        "open = chromium $URL",
        'set combobox "Kind" = Travel',
        'set textfield "Amount" = 86.40',
        "key = tab",
        "type = 12032026",
        'click button "Receipt*"',
        "type = $WORK/taxi.txt",
        "click Open",
        'click button "File claim"',
    )

    def set_up(self, stage: Stage) -> None:
        stage.write("taxi.txt", "Taxi, 86.40\n")
        form = (
            "<form method=post><p><label>Kind <select name=kind><option>Meals<option>Travel</select></label>"
            "<p><label>Amount <input name=amount></label><p><label>Date <input type=date name=date></label>"
            "<p><label>Receipt <input type=file name=receipt></label><p><button>File claim</button></form>"
        )
        stage.serve(lambda: "<title>Claims</title>" + ("<p>Claim filed" if stage.posts else form))

    def check(self, stage: Stage, answer: str) -> bool:
        return stage.posts == [
            {"kind": "Travel", "amount": "86.40", "date": "2026-12-03", "receipt": "taxi.txt"}
        ]


class Paging(Task):
    sentence = "At $URL, cancel Marta Okafor's booking. The list has several pages."
    is_on_desktop = True
    reference = steps(
        "open = chromium $URL",
        'click button "Next"',
        'click button "Next"',
        'click row "Marta Okafor" > button "Cancel"',
        'click button "OK"',
    )

    def set_up(self, stage: Stage) -> None:
        guests = [f"Guest {number}" for number in range(32)]
        guests[3], guests[21] = "Marta Okonkwo", "Marta Okafor"

        def page() -> str:
            first = 8 * sum("next" in post for post in stage.posts)
            rows = "".join(
                f"<tr><td>B-{number}<td>{guests[number]}<td><button name=cancel value={number} "
                "onclick=\"return confirm('Cancel this booking?')\">Cancel</button>"
                for number in range(first, min(first + 8, len(guests)))
                if {"cancel": str(number)} not in stage.posts
            )
            return f"<title>Bookings</title><form method=post><table>{rows}</table><button name=next value=1>Next</button>"

        stage.serve(page)

    def check(self, stage: Stage, answer: str) -> bool:
        return [post for post in stage.posts if "cancel" in post] == [{"cancel": "21"}]


TASKS = [Sort(), Rotate(), Export(), Attach(), Paging()]
