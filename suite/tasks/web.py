"""Tasks in a browser."""

import csv
import io
import sys

from ..stage import FILES, Stage
from ..task import Task, read, steps


def field(label: str, name: str) -> str:
    return f"<p><label>{label} <input name={name} required></label>"


class Onboarding(Task):
    sentence = "先用 hr 服务器查出“华东销售部”的部门编号，再用 Chromium 打开 $URL，给新员工王小明填入职单：岗位是客户经理，全职，然后提交。"
    reference = [
        ("hr__find_departments", {"name": "华东"}),
        *steps(
            "open = chromium $URL",
            'set textfield "姓名" = 王小明',
            'set textfield "部门编号" = D-2207',
            'set combobox "岗位" = 客户经理',
            'click radiobutton "全职"',
            'click button "提交"',
        ),
    ]

    def set_up(self, stage: Stage) -> None:
        stage.add_server("hr", sys.executable, str(FILES / "hr_server.py"))
        form = (
            f"<form method=post>{field('姓名', 'name')}{field('部门编号', 'department')}"
            "<p><label>岗位 <select name=post><option>工程师<option>会计<option>客户经理</select></label>"
            "<p><label><input type=radio name=kind value=intern checked>实习</label>"
            "<label><input type=radio name=kind value=full>全职</label><p><button>提交</button></form>"
        )
        stage.serve(lambda: "<title>入职单</title>" + ("<p>已收到入职单" if stage.posts else form))

    def check(self, stage: Stage, answer: str) -> bool:
        return stage.posts == [{"name": "王小明", "department": "D-2207", "post": "客户经理", "kind": "full"}]


class Reorder(Task):
    sentence = "At $URL, drag the release steps into the order Build, Test, Deploy, Announce, and save."
    is_on_desktop = True
    reference = steps(
        "open = chromium $URL", "drag Build = Deploy", "drag Test = Deploy", 'click button "Save"'
    )

    def set_up(self, stage: Stage) -> None:
        stage.serve(
            lambda: (
                "<title>Saved</title><p>Order saved" if stage.posts else (FILES / "reorder.html").read_text()
            )
        )

    def check(self, stage: Stage, answer: str) -> bool:
        return stage.posts[-1] == {"order": "Build,Test,Deploy,Announce"}


class LongTable(Task):
    sentence = "In the invoice list at $URL, approve the one from Kestrel Marine that is still pending."
    is_on_desktop = True
    reference = steps(
        "open = chromium $URL",
        "key = ctrl+f",
        "type = Kestrel Marine",
        "key = enter escape",
        'click row "INV-0437" > button "Approve"',
    )

    def set_up(self, stage: Stage) -> None:
        def row(number: int) -> str:
            supplier = "Kestrel Marine" if number in (212, 437) else f"Supplier {number % 41}"
            is_open = number != 212 and {"approve": str(number)} not in stage.posts
            button = f"<button name=approve value={number}>Approve</button>"
            return (
                f"<tr><td>INV-{number:04}<td>{supplier}<td>{'pending' if is_open else 'approved'}<td>{button}"
            )

        head = (
            "<title>Invoices</title><form method=post><table><tr><th>Invoice<th>Supplier<th>State<th>Action"
        )
        stage.serve(lambda: head + "".join(map(row, range(1, 601))))

    def check(self, stage: Stage, answer: str) -> bool:
        return stage.posts == [{"approve": "437"}]


class TenRows(Task):
    sentence = (
        "在 $URL 的表单里登记客户“赵敏”，电话 13800000000。把这个操作存成名为 add_customer 的脚本，"
        "再用它把 customers.csv 里的十位客户都登记进去。"
    )
    table = "姓名,电话\n" + "".join(
        f"{name}华,1390000{number:04}\n" for number, name in enumerate("钱孙李周吴郑王冯陈褚")
    )
    script = '---\nparams: {姓名: {}, 电话: {}}\n---\n## Steps\n1. [set:textfield "姓名" = {{姓名}}] [set:textfield "电话" = {{电话}}] [click:button "登记"]\n'
    reference = [
        *steps(
            "open = chromium $URL",
            'set textfield "姓名" = 赵敏',
            'set textfield "电话" = 13800000000',
            'click button "登记"',
        ),
        read("customers.csv"),
        ("write", {"path": ".deskhand/scripts/add_customer.md", "content": script}),
        ("script", {"action": "run", "name": "add_customer", "data": "customers.csv"}),
    ]

    def set_up(self, stage: Stage) -> None:
        stage.write("customers.csv", self.table)
        form = f"<form method=post autocomplete=off>{field('姓名', 'name')}{field('电话', 'phone')}<button>登记</button></form>"
        stage.serve(lambda: f"<title>客户登记</title>{form}<p>已登记 {len(stage.posts)} 位")

    def check(self, stage: Stage, answer: str) -> bool:
        wanted = [["赵敏", "13800000000"], *list(csv.reader(io.StringIO(self.table)))[1:]]
        posted = [[post["name"], post["phone"]] for post in stage.posts]
        return posted == wanted and "add_customer" in stage.deskhand("script", "list")


TASKS = [Onboarding(), Reorder(), LongTable(), TenRows()]
