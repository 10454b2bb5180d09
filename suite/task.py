"""What a task is, and a short way to write its reference solution."""

import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from .stage import Call, Stage


class Task(ABC):
    """In the sentence and the reference, `$URL` is the task's web server and `$WORK` its folder."""

    sentence: str
    reference: Sequence[Call]
    # What a person would report after the reference solution.
    answer = "Done."
    # Whether it is all desktop steps and commands, which is what a script can hold.
    is_on_desktop = False

    @property
    def name(self) -> str:
        return type(self).__name__

    def set_up(self, stage: Stage) -> None:  # noqa: B027
        """Provides the files, servers and open apps that the task starts with, if it needs any."""

    @abstractmethod
    def check(self, stage: Stage, answer: str) -> bool:
        """Judges by files and servers. The answer counts only where the user asked to be told something."""

    def passes(self, stage: Stage, answer: str, patience: float = 10) -> bool:
        """An app may still be writing its file."""
        deadline = time.monotonic() + patience
        while True:
            try:
                if self.check(stage, answer):
                    return True
            except Exception as error:
                stage.errors = str(error)
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.2)


def steps(*lines: str) -> list[Call]:
    """One call for each line, which is `verb target`, `verb = value` or `verb target = value`."""
    calls: list[Call] = []
    for line in lines:
        start, _, value = line.partition(" = ")
        verb, _, target = start.partition(" ")
        step: dict[str, Any] = {"do": verb, "on": target or None, "value": value or None}
        calls.append(("act", {"intent": "Do the next step", "steps": [step]}))
    return calls


def shell(command: str) -> Call:
    return "shell", {"command": command}


def read(path: str) -> Call:
    return "read", {"path": path}


def edit(path: str, old: str, new: str) -> Call:
    return "edit", {"path": path, "edits": [{"old": old, "new": new}]}
