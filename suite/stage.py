"""A new user with a workspace, a private desktop and a web server."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Callable
from configparser import ConfigParser
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, Self, TypeVar, cast
from urllib.parse import parse_qsl

from .loopback import QuietHandler, listen

REPOSITORY = Path(__file__).parent.parent
FILES = Path(__file__).parent / "files"
PROGRAM = os.environ["DESKHAND_PROGRAM"]
BROWSER_FLAGS = [
    *["--no-first-run", "--disable-gpu", "--disable-quic", "--disable-background-networking"],
    *["--disable-component-update", "--disable-sync", "--password-store=basic"],
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # Chromium does not start as root with its sandbox on.
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]

Call = tuple[str, dict[str, Any]]
T = TypeVar("T")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Stage:
    screen = (1280, 800)

    def __init__(self, settings: str = "", like: Self | None = None, root: Path | None = None) -> None:
        self.root: Path = like.root if like else root or Path(tempfile.mkdtemp(prefix="task-"))
        self.port: int = like.port if like else free_port()
        self.work = self.root / "work"
        self.url = f"http://127.0.0.1:{self.port}"
        self.settings = settings
        # The forms that the web server was sent.
        self.posts: list[dict[str, str]] = []
        self.errors = ""
        # Whether a call has failed.
        self.has_failed = False
        self.undo = ExitStack()

    def __enter__(self) -> Self:
        self.undo.callback(shutil.rmtree, self.root, ignore_errors=True)
        # A browser of the stage before may have written here as it ended.
        shutil.rmtree(self.root, ignore_errors=True)
        self.work.mkdir(parents=True)
        shutil.copytree(FILES / "home", self.root / "home")
        browser = self.write("../bin/chromium", f"#!/bin/sh\nexec {shutil.which('chromium')} ")
        browser.write_text(browser.read_text() + "".join(f"'{flag}' " for flag in BROWSER_FLAGS) + '"$@"\n')
        browser.chmod(0o755)
        self.configure("")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")} | {
            "PATH": f"{browser.parent}:{os.environ['PATH']}",
            "HOME": str(self.root / "home"),
            "LANG": "C.UTF-8",
            "DESKHAND_HOME": str(self.root / "deskhand"),
            "DESKHAND_OCR_FOLDER": str(REPOSITORY / "target/ocr"),
            "GSETTINGS_BACKEND": "keyfile",
        }
        self.open_desktop()
        return self

    def open_desktop(self) -> None:
        # The desktop lasts until its input is closed.
        size = "x".join(map(str, self.screen))
        _, variables = self.converse(
            "offscreen", "--size", size, "--", "sh", "-c", "env -0 | tr '\\n\\0' ' \\n'; echo; exec cat"
        )
        self.env = dict(line[:-1].split("=", 1) for line in iter(variables.readline, "\n"))

    def __exit__(self, *_: object) -> None:
        self.undo.close()

    def configure(self, more: str) -> None:
        self.write("../deskhand/config.toml", f"{self.settings}\n{more}")

    def add_server(self, name: str, *command: str) -> None:
        self.configure(
            f"[[mcp.servers]]\nname = '{name}'\ncommand = '{command[0]}'\nargs = {json.dumps(command[1:])}"
        )

    def fill(self, value: T) -> T:
        return cast(
            T, json.loads(json.dumps(value).replace("$URL", self.url).replace("$WORK", str(self.work)))
        )

    def write(self, name: str, text: str) -> Path:
        path = (self.work / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def read(self, name: str) -> str:
        return (self.work / name).read_text("utf-8-sig")

    def read_ini(self, name: str) -> ConfigParser:
        """Reads an app's settings, whose keys may hold a colon or occur twice."""
        settings = ConfigParser(interpolation=None, delimiters="=", strict=False)
        settings.read_string(self.read(name))
        return settings

    def copy(self, folder: str) -> None:
        shutil.copytree(FILES / folder, self.work, dirs_exist_ok=True)

    def is_as_copied(self, folder: str, name: str) -> bool:
        return self.read(name) == (FILES / folder / name).read_text()

    def sh(self, command: str) -> str:
        return subprocess.check_output(
            command, shell=True, cwd=self.work, env=self.env, text=True, stderr=subprocess.STDOUT
        )

    def start(self, *command: str) -> None:
        """Runs a program for as long as the stage lasts."""
        quiet = subprocess.DEVNULL
        process = self.undo.enter_context(
            subprocess.Popen(command, cwd=self.work, env=self.env, stdout=quiet, stderr=quiet)
        )
        self.undo.callback(process.terminate)

    def show(self, title: str, *command: str) -> None:
        """Starts an app, and waits for its window."""
        self.start(*command)
        self.sh(f"timeout 60 sh -c 'until wmctrl -l | grep -q \"{title}\"; do sleep 0.05; done'")

    def serve(self, page: Callable[[], str]) -> None:
        """Answers every request with the page, after it has noted a form that came."""
        posts = self.posts

        class Handler(QuietHandler):
            def do_GET(self) -> None:
                self.answer(f"<!doctype html>{page()}".encode(), "text/html; charset=utf-8")

            def do_POST(self) -> None:
                posts.append(dict(parse_qsl(self.body().decode())))
                self.do_GET()

        self.undo.enter_context(listen(Handler, self.port))

    def deskhand(self, *words: str) -> str:
        """Runs Deskhand to its end. The apps that it opened are closed with the stage."""
        with tempfile.TemporaryFile("w+") as errors:
            ran = subprocess.run(
                [PROGRAM, *words],
                cwd=self.work,
                env=self.env,
                check=False,
                input="",
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            )
            errors.seek(0)
            self.errors = errors.read()
        return ran.stdout

    def converse(self, *words: str) -> tuple[IO[str], IO[str]]:
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            [PROGRAM, *words], cwd=self.work, env=self.env, stdin=pipe, stdout=pipe, text=True
        )
        self.undo.enter_context(process)
        assert process.stdin and process.stdout
        return process.stdin, process.stdout

    def call(self, calls: list[Call]) -> str:
        """Makes the calls with no model, up to the first that fails. Returns all that they told."""
        requests, replies = self.converse("mcp", "serve", "--yes", "--tools", "desktop,script,code,mcp")

        def ask(method: str, params: dict[str, Any]) -> Any:
            print(
                json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}),
                file=requests,
                flush=True,
            )
            return next(reply for reply in map(json.loads, replies) if "id" in reply)

        ask(
            "initialize",
            {
                "protocolVersion": "2025-11-25",
                "capabilities": {},
                "clientInfo": {"name": "suite", "version": "1"},
            },
        )
        told = ""
        for tool, arguments in calls:
            reply = ask("tools/call", {"name": tool, "arguments": arguments})
            self.has_failed = "error" in reply or bool(reply["result"].get("isError"))
            if "error" in reply:
                return f"{told}{reply['error']}"
            told += f"{reply['result']['content'][0]['text']}\n\n"
            if self.has_failed:
                break
        return told

    def keep_script(self, name: str, place: Path) -> None:
        """Copies a saved script to `place`, and its pictures beside it."""
        library = self.root / "deskhand/scripts"
        if (library / f"{name}.md").exists():
            shutil.copytree(library, place.parent, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.md"))
            shutil.copy(library / f"{name}.md", place)
