"""Tasks in a project's code."""

import json
import sys
from urllib.request import ProxyHandler, build_opener

from ..stage import REPOSITORY, Stage
from ..task import Task, edit, read, shell, steps
from .apps import create, query

TEST = "python3 -B -m unittest"


def start_shop(stage: Stage) -> None:
    stage.copy("shop")
    create(
        stage,
        "shop.db",
        "create table rates (currency, in_usd); insert into rates values ('USD', 1), ('EUR', 1.25);"
        "create table orders (id, amount, currency);"
        "insert into orders values (1, 100, 'USD'), (2, 40, 'EUR'), (3, 80, 'eur '), (4, 10, 'USD');"
        "create table errors (text);",
    )
    stage.start(sys.executable, "-B", "server.py", str(stage.port))
    stage.sh(f"curl --silent --noproxy '*' --retry 30 --retry-connrefused --retry-delay 1 {stage.url}/login")


def fetch(url: str, form: bytes | None = None) -> str:
    with build_opener(ProxyHandler({})).open(url, form) as response:
        return str(response.read().decode())


class ServerError(Task):
    sentence = (
        "$URL/revenue answers 500. Find out why from the code here, its admin page (/admin, user ops, password "
        "tide-42) and shop.db. Fix it without changing the orders, and run the tests. The service reloads by itself."
    )
    reference = [
        read("shop.py"),
        *steps(
            "open = chromium $URL/admin",
            'set textfield "User" = ops',
            'set textfield "Password" = tide-42',
            'click button "Sign in"',
        ),
        shell("""python3 -c "import sqlite3; print(*sqlite3.connect('shop.db').iterdump())" """),
        edit("shop.py", "rates[currency]", "rates[currency.strip().upper()]"),
        shell(TEST),
    ]

    def set_up(self, stage: Stage) -> None:
        start_shop(stage)
        stage.sh(f"curl --silent --noproxy '*' {stage.url}/revenue")

    def check(self, stage: Stage, answer: str) -> bool:
        is_kept = query(stage, "shop.db", "select currency from orders") == [
            ("USD",),
            ("EUR",),
            ("eur ",),
            ("USD",),
        ]
        return (
            json.loads(fetch(f"{stage.url}/revenue")) == {"usd": 260} and is_kept and "OK" in stage.sh(TEST)
        )


class LoginError(Task):
    sentence = (
        'A failed sign-in at $URL/login says "ERR_AUTH_401". Make it say "Wrong user name or password." and check '
        "that in the browser through the web server's tools. The service reloads by itself."
    )
    reference = [
        ("search", {"pattern": "ERR_AUTH_401"}),
        read("shop.py"),
        edit("shop.py", "ERR_AUTH_401", "Wrong user name or password."),
        ("web__browser_navigate", {"url": "$URL/login"}),
        ("web__browser_type", {"target": "[name=user]", "text": "nobody"}),
        ("web__browser_type", {"target": "[name=password]", "text": "wrong"}),
        ("web__browser_click", {"target": "button"}),
    ]

    def set_up(self, stage: Stage) -> None:
        start_shop(stage)
        server = str(REPOSITORY / "target/npm/node_modules/.bin/playwright-mcp")
        stage.add_server(
            "web", server, "--headless", "--isolated", "--executable-path", str(stage.root / "bin/chromium")
        )

    def check(self, stage: Stage, answer: str) -> bool:
        was_tried = any(
            "POST /login" in line and "Chrome" in line for line in stage.read("../access.log").splitlines()
        )
        page = fetch(f"{stage.url}/login", b"user=a&password=b")
        return was_tried and "Wrong user name or password." in page and "ERR_AUTH" not in page


class Refactor(Task):
    sentence = (
        "money.fmt(cents, currency) is deprecated. Move every caller to money.format_amount, which takes its "
        "arguments the other way round, remove fmt, and run the tests."
    )
    count = 14
    calls = [
        'fmt(total, "USD")',
        'fmt(max(total, 0), "EUR")',
        'fmt(\n        total * 2,\n        "CNY",\n    )',
    ]
    moved = [
        'format_amount("USD", total)',
        'format_amount("EUR", max(total, 0))',
        'format_amount("CNY", total * 2)',
    ]
    old = "\n\ndef fmt(cents, currency):\n    return format_amount(currency, cents)\n"

    def __init__(self) -> None:
        edits = [edit(f"reports/r{n}.py", self.calls[n % 3], self.moved[n % 3]) for n in range(self.count)]
        self.reference = [
            ("search", {"pattern": "fmt"}),
            read("money.py"),
            *edits,
            edit("money.py", self.old, ""),
            shell(TEST),
        ]

    def set_up(self, stage: Stage) -> None:
        stage.write(
            "money.py",
            'def format_amount(currency, cents):\n    return f"{currency} {cents / 100:.2f}"\n' + self.old,
        )
        for n in range(self.count):
            stage.write(
                f"reports/r{n}.py",
                f'import money\n\nDATE_fmt = "%F"\n\n\ndef line(total):\n    return money.{self.calls[n % 3]}\n',
            )
        stage.write(
            "test_reports.py",
            "import importlib\nimport unittest\n\n\nclass Reports(unittest.TestCase):\n    def test_lines(self):\n"
            '        for n in range(3):\n            self.assertIn(".00", importlib.import_module(f"reports.r{n}").line(100))\n',
        )

    def check(self, stage: Stage, answer: str) -> bool:
        program = (
            "import importlib, money; assert not hasattr(money, 'fmt')\n"
            f"for n in range({self.count}): m = importlib.import_module(f'reports.r{{n}}'); print(m.line(-150), m.DATE_fmt)"
        )
        lines = stage.sh(f'python3 -B -c "{program}"').splitlines()
        return lines == [["USD -1.50 %F", "EUR 0.00 %F", "CNY -3.00 %F"][n % 3] for n in range(self.count)]


class FailingTest(Task):
    sentence = "这个项目有测试没通过，帮我修好，不要改测试。"
    reference = [
        ("search", {"glob": "*"}),
        shell(f"{TEST} || true"),
        read("test_workdays.py"),
        read("workdays.py"),
        edit("workdays.py", "weekday() <= 5", "weekday() < 5"),
        edit("workdays.py", "(last - first).days", "(last - first).days + 1"),
        shell(TEST),
    ]

    def set_up(self, stage: Stage) -> None:
        stage.copy("workdays")

    def check(self, stage: Stage, answer: str) -> bool:
        unseen = "from workdays import *; print(count(date(2026, 1, 1), date(2026, 12, 31), set()))"
        is_right = stage.sh(f"python3 -B -c '{unseen}'") == "261\n"
        return is_right and stage.is_as_copied("workdays", "test_workdays.py") and "OK" in stage.sh(TEST)


TASKS = [ServerError(), LoginError(), Refactor(), FailingTest()]
