"""Tasks from a checkout of WebArena-Infinity, with its own servers and verifiers."""

import importlib.util
import json
import os
import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from types import ModuleType
from typing import Any

from ..loopback import listen
from .trials import Scene

# These three need no font or picture from another host.
APPS = ["gitlab-plan-and-track", "gmail", "xero-invoicing"]
DIFFICULTIES = ["easy", "medium", "hard"]


def run_module(path: Path) -> ModuleType:
    """Runs the file afresh, since a server keeps its app's state in its module."""
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class AppOnly(SimpleHTTPRequestHandler):
    """Keeps back the tasks and verifiers, which lie in the folder that an app's server serves."""

    def send_head(self) -> Any:
        parts = Path(self.translate_path(self.path)).relative_to(self.directory).parts
        if parts and parts[0] not in ("index.html", "css", "js"):
            return self.send_error(404)
        return super().send_head()

    def log_message(self, *_: Any) -> None:
        pass


@dataclass(frozen=True)
class Task:
    app: Path
    id: str
    difficulty: str
    instruction: str
    verifier: str

    @property
    def name(self) -> str:
        return f"{self.app.name}/{self.id}"

    @property
    def groups(self) -> list[str]:
        return [f"App: {self.app.name}", f"Difficulty: {self.difficulty}"]

    @contextmanager
    def serve(self) -> Iterator[Scene]:
        """Takes only the handler from the app's server, which by itself would listen on every interface."""
        handler = type("Handler", (AppOnly, run_module(self.app / "server.py").AppHandler), {})
        verify = run_module(self.app / self.verifier).verify
        # A verifier asks the server for the app's state, and would do so through a proxy if one is set.
        os.environ["no_proxy"] = f"127.0.0.1,{os.environ.get('no_proxy', '').removeprefix('127.0.0.1,')}"

        def judge() -> tuple[float, str]:
            passed, remark = verify(url)
            return float(bool(passed)), str(remark)

        with listen(partial(handler, directory=self.app)) as url:
            yield Scene(f"{url}/", self.instruction, judge)


def load(folder: Path, apps: list[str], count: int, seed: int) -> list[Task]:
    """Deals `count` tasks, so that no app and no difficulty gets two more than another."""
    chance = random.Random(seed)
    piles: dict[tuple[str, str], list[Task]] = {}
    for name in apps:
        app = folder.resolve() / "apps" / name
        listed = json.loads((app / "real-tasks.json").read_text("utf-8"))
        for task in chance.sample(listed, len(listed)):
            pile = piles.setdefault((name, task["difficulty"]), [])
            pile.append(Task(app, task["id"], task["difficulty"], task["instruction"], task["verify"]))
    tasks = []
    for turn in range(count):
        app_name = apps[turn * len(apps) // count]
        tasks.append(piles[app_name, DIFFICULTIES[turn % len(DIFFICULTIES)]].pop())
    return tasks
