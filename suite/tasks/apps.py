"""Tasks in desktop apps."""

import configparser
import sqlite3
import struct
import zlib
from contextlib import closing

from ..stage import FILES, Stage
from ..task import Task, edit, read, shell, steps


def png_size(content: bytes) -> tuple[int, ...]:
    return struct.unpack(">II", content[16:24]) if content.startswith(b"\x89PNG") else ()


def gradient(width: int, height: int) -> bytes:
    """A PNG file."""

    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    rows = b"".join(b"\0" + bytes((x + y) % 256 for x in range(width)) for y in range(height))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def query(stage: Stage, file: str, statement: str) -> list[tuple[object, ...]]:
    with closing(sqlite3.connect(stage.work / file)) as database:
        return database.execute(statement).fetchall()


def create(stage: Stage, file: str, statements: str) -> None:
    with closing(sqlite3.connect(stage.work / file)) as database:
        database.executescript(statements)


class Note(Task):
    sentence = "打开记事本，输入“周五下午三点开会，带上季度报表”，保存为当前目录下的 提醒.txt"
    is_on_desktop = True
    reference = steps(
        "open = mousepad",
        "type = 周五下午三点开会，带上季度报表",
        'click menu "File"',
        'click menuitem "Save As"',
        'set textfield "Name" = 提醒.txt',
        'click button "Save"',
    )

    def check(self, stage: Stage, answer: str) -> bool:
        return stage.read("提醒.txt").strip() == "周五下午三点开会，带上季度报表"


class Replace(Task):
    sentence = "In Mousepad, replace every Northwind with Contoso in letter.txt, and save it."
    is_on_desktop = True
    letter = "Dear Northwind team,\n\nThank you for the Northwind catalogue.\nRegards to all at Northwind.\n"
    reference = steps(
        "open = mousepad letter.txt",
        'click menu "Search"',
        'click menuitem "Find and Replace"',
        'set textfield "Search for" = Northwind',
        'set textfield "Replace with" = Contoso',
        'set checkbox "Replace all in" = on',
        'click button "Replace All"',
        'click button "Close"',
        "key = ctrl+s",
    )

    def set_up(self, stage: Stage) -> None:
        stage.write("letter.txt", self.letter)

    def check(self, stage: Stage, answer: str) -> bool:
        return stage.read("letter.txt") == self.letter.replace("Northwind", "Contoso")


class Preferences(Task):
    sentence = "把 Mousepad 设置成显示行号，制表符宽度改为 4，并且用空格代替制表符。"
    is_on_desktop = True
    reference = steps(
        "open = mousepad",
        'click menu "Edit"',
        'click menuitem "Preferences"',
        'set checkbox "Show line numbers" = on',
        'click tab "Editor"',
        "set incrementor = 4",
        'set combobox "Tab mode" = Insert Spaces',
        'click button "Close"',
    )

    def check(self, stage: Stage, answer: str) -> bool:
        saved = stage.read_ini("../home/.config/glib-2.0/settings/keyfile")
        view = saved["org/xfce/mousepad/preferences/view"]
        return [view["show-line-numbers"], view["tab-width"], view["insert-spaces"]] == ["true", "4", "true"]


class Scale(Task):
    sentence = "Open photo.png in KolourPaint, scale it to 60%, and save the result as small.png."
    is_on_desktop = True
    reference = steps(
        "open = kolourpaint photo.png",
        'click menu "Image"',
        'click menuitem "Resize / Scale"',
        "click Scale",
        "set incrementor @5 = 60",
        "set incrementor @6 = 60",
        'click button "OK"',
        'click menu "File"',
        'click menuitem "Save As"',
        'set textfield "Name" = small.png',
        "key = enter",
        'click button "Save"',
    )

    def set_up(self, stage: Stage) -> None:
        (stage.work / "photo.png").write_bytes(gradient(500, 300))

    def check(self, stage: Stage, answer: str) -> bool:
        sizes = [png_size((stage.work / name).read_bytes()) for name in ("photo.png", "small.png")]
        return sizes == [(500, 300), (300, 180)]


class BuildOption(Task):
    sentence = (
        "In cmake-gui, turn on LOUD for the build folder and generate. "
        "Then build it from the shell, run the program and tell me what it prints."
    )
    is_on_desktop = True
    answer = "It prints HELLO, HARBOUR."
    reference = [
        *steps(
            "open = cmake-gui build",
            'set row "LOUD" > cell @2 = on',
            'click button "Generate"',
            'expect button "Generate"',
        ),
        shell("cmake --build build"),
        shell("build/greet"),
    ]

    def set_up(self, stage: Stage) -> None:
        stage.copy("greeter")
        stage.sh("cmake -B build")

    def check(self, stage: Stage, answer: str) -> bool:
        is_built = (
            "LOUD:BOOL=ON" in stage.read("build/CMakeCache.txt")
            and stage.sh("build/greet") == "HELLO, HARBOUR\n"
        )
        return is_built and "HELLO, HARBOUR" in answer and stage.is_as_copied("greeter", "greet.c")


class Timeout(Task):
    sentence = (
        "Raise the sync timeout from 30 to 90 in service.ini. Enter the same value in the settings table of "
        "service.db with DB Browser for SQLite. Then check the report at $URL and give me its reference code."
    )
    answer = "The code is R-7731."
    reference = [
        read("service.ini"),
        edit("service.ini", "[sync]\ntimeout = 30", "[sync]\ntimeout = 90"),
        *steps(
            "open = sqlitebrowser service.db",
            'click tab "Browse Data"',
            'click cell "30" @2',
            "type = 90",
            "key = enter",
            "key = ctrl+s",
            "open = chromium $URL",
            'expect "*R-7731*"',
        ),
    ]

    def set_up(self, stage: Stage) -> None:
        stage.write("service.ini", "[http]\ntimeout = 30\n\n[sync]\ntimeout = 30\nretries = 3\n")
        rows = "('http_timeout', 30), ('sync_retries', 3), ('sync_timeout', 30)"
        create(
            stage,
            "service.db",
            f"create table settings (name, value integer); insert into settings values {rows}",
        )
        reports = {
            True: "File and database agree. Reference code R-7731",
            False: "The sync timeout is not 90 in both",
        }
        stage.serve(lambda: f"<title>Report</title><p>{reports[self.agree(stage)]}")

    def agree(self, stage: Stage) -> bool:
        file = configparser.ConfigParser()
        file.read_string(stage.read("service.ini"))
        stored = query(stage, "service.db", "select value from settings order by name")
        return (file["http"]["timeout"], file["sync"]["timeout"], stored) == (
            "30",
            "90",
            [(30,), (3,), (90,)],
        )

    def check(self, stage: Stage, answer: str) -> bool:
        return self.agree(stage) and "R-7731" in answer


class NoTree(Task):
    sentence = (
        "在已打开的“数据同步”窗口里勾选“启用自动同步”，连接串填 postgres://erp@10.0.0.8:5432/stock，"
        "同步模式改成“增量”，然后点应用。"
    )
    is_on_desktop = True
    reference = steps(
        "focus = 数据同步",
        "set 启用自动同步 = on",
        "set 连接串 = postgres://erp@10.0.0.8:5432/stock",
        "click 全量",
        "click 增量",
        "click 应用",
    )

    def set_up(self, stage: Stage) -> None:
        stage.show("数据同步", "wish", str(FILES / "sync.tcl"), "-name", "sync")

    def check(self, stage: Stage, answer: str) -> bool:
        return stage.read("../applied.txt") == "1 0 postgres://erp@10.0.0.8:5432/stock 增量\n"


TASKS = [Note(), Replace(), Preferences(), Scale(), BuildOption(), Timeout(), NoTree()]
