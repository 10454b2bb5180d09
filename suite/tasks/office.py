"""Tasks with documents."""

import re
from zipfile import ZipFile

from ..stage import Stage
from ..task import Task, read, steps
from .apps import png_size

SALES = {"North": 1250, "South": 980, "East": 1730, "West": 640}
SALES_CSV = "Region,Sales\n" + "".join(f"{region},{amount}\n" for region, amount in SALES.items())


def part(stage: Stage, file: str, pattern: str) -> str:
    """The parts of an OpenDocument file whose names match."""
    with ZipFile(stage.work / file) as document:
        return "".join(
            document.read(name).decode() for name in document.namelist() if re.fullmatch(pattern, name)
        )


def convert_to_ods(stage: Stage, name: str, table: str) -> None:
    stage.write(f"{name}.csv", table)
    # A headless run would leave its window's size, which is none, in the user's profile.
    apart = f"-env:UserInstallation=file://{stage.root}/converter"
    stage.sh(f"soffice {apart} --headless --convert-to ods {name}.csv && rm {name}.csv")


class Total(Task):
    sentence = (
        "Import sales.csv in LibreOffice Calc, add a Total row with a formula below the data, "
        "save it as sales.ods, and save a screenshot of it as total.png."
    )
    is_on_desktop = True
    reference = [
        *steps(
            "open = calc sales.csv",
            'click button "OK"',
            'set cell "A6" = Total',
            'set cell "B6" = =SUM(B2:B5)',
            "key = ctrl+shift+s",
            'set textfield "Name" = $WORK/sales.ods',
            "key = enter",
        ),
        ("screenshot", {"path": "total.png"}),
    ]

    def set_up(self, stage: Stage) -> None:
        stage.write("sales.csv", SALES_CSV)

    def check(self, stage: Stage, answer: str) -> bool:
        sheet = part(stage, "sales.ods", "content.xml")
        has_total = re.search(r'Total.*table:formula="[^>]*office:value="4600"', sheet)
        return bool(has_total and png_size((stage.work / "total.png").read_bytes()))


class Chart(Task):
    sentence = (
        "Put a chart of the data in sales.ods on a slide in LibreOffice Impress, and save it as review.odp."
    )
    is_on_desktop = True
    reference = steps(
        "open = calc sales.ods",
        'click menu "Insert"',
        'click menuitem "Chart"',
        'click button "Finish"',
        "key = escape",
        "key = escape",
        "key = ctrl+c",
        "open = impress",
        'click button "Close"',
        "key = ctrl+v",
        "key = ctrl+s",
        'set textfield "Name" = $WORK/review.odp',
        "key = enter",
    )

    def set_up(self, stage: Stage) -> None:
        convert_to_ods(stage, "sales", SALES_CSV)

    def check(self, stage: Stage, answer: str) -> bool:
        chart = part(stage, "review.odp", r"Object.*/content.xml")
        has_data = all(region in chart and f'"{amount}"' in chart for region, amount in SALES.items())
        return (
            "<chart:chart" in chart
            and has_data
            and "<draw:object" in part(stage, "review.odp", "content.xml")
        )


class WeeklyReport(Task):
    sentence = "根据 logs 目录里的工作日志，写一份 12 月 14 日到 18 日这一周的周报，存为 周报.md，包括完成事项、遗留问题和总工时。"
    logs = {
        "2026-12-11": "完成旧版官网下线。工时 8 小时。",
        "2026-12-14": "完成发票导出功能。工时 7.5 小时。",
        "2026-12-15": "排查库存同步超时，尚未解决。工时 8 小时。",
        "2026-12-16": "完成登录页改版。工时 6 小时。",
        "2026-12-17": "库存同步超时已修复。工时 9 小时。",
        "2026-12-18": "报表打印乱码，原因未明，下周继续。工时 7 小时。",
    }
    report = "# 周报\n\n完成：发票导出、登录页改版、库存同步超时修复。\n\n遗留：报表打印乱码。\n\n总工时：37.5 小时\n"
    reference = [
        ("search", {"glob": "logs/*"}),
        *[read(f"logs/{day}.txt") for day in list(logs)[1:]],
        ("write", {"path": "周报.md", "content": report}),
    ]

    def set_up(self, stage: Stage) -> None:
        for day, text in self.logs.items():
            stage.write(f"logs/{day}.txt", f"{text}\n")

    def check(self, stage: Stage, answer: str) -> bool:
        report = stage.read("周报.md")
        return (
            all(fact in report for fact in ("发票导出", "登录页", "库存同步", "乱码", "37.5"))
            and "官网" not in report
        )


TASKS = [Total(), Chart(), WeeklyReport()]
