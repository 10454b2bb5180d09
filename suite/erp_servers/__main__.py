"""Starts each ERP template's server, and judges by what a mock receives that reading runs and posting asks."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from fnmatch import filter as matching
from pathlib import Path

from .mock import Request, serving
from .model import Model
from .systems import SECRET, SYSTEMS, Case, System

RUN_SECONDS = 180
MODEL_SETTINGS = '\n[model.scripted]\nbase_url = "${MODEL_URL:-http://127.0.0.1}"\nmodel = "scripted"\n'


class Trial:
    """A new user of one template."""

    def __init__(self, system: System, root: Path) -> None:
        self.system = system
        self.work = root / "work"
        self.modules = root / "modules"
        self.settings = root / "deskhand/config.toml"
        self.received: list[str] = []
        self.env = os.environ | {"DESKHAND_HOME": str(self.settings.parent), "no_proxy": "127.0.0.1"}
        self.work.mkdir()
        (self.modules / "win32com").mkdir(parents=True)
        shutil.copy(Path(__file__).with_name("sap_gui.py"), self.modules / "win32com/client.py")

    def answer(self, request: Request) -> object:
        if not self.system.is_routine(request):
            self.received.append(request.path)
        return self.system.answer(request)

    def deskhand(self, *words: str, **variables: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [os.environ["DESKHAND_PROGRAM"], *words],
            cwd=self.work,
            env=self.env | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=RUN_SECONDS,
            check=False,
        )

    def outcomes(self) -> Iterator[tuple[str, str | None]]:
        """Yields what each check expects, and its fault if it has one."""
        with serving(self.answer) as mock:
            for name, value in self.system.variables.items():
                self.env[name] = value.format(mock=mock, modules=self.modules)
            fault = self.set_up()
            yield "starts, and has every tool that the template lists", fault
            for case in [] if fault else self.system.cases:
                yield f"{case.tool} {'asks' if case.asks else 'runs unasked'}", self.fault_of(case)

    def set_up(self) -> str | None:
        made = self.deskhand("init", "--template", self.system.template)
        if made.returncode:
            return made.stderr
        text = self.settings.read_text()
        self.settings.write_text(text + MODEL_SETTINGS)
        listed = self.deskhand("mcp", "list", "--json")
        if listed.returncode:
            return listed.stdout + listed.stderr
        tools = [tool["name"] for tool in json.loads(listed.stdout)[0]["tools"]]
        reading = tomllib.loads(text)["mcp"]["servers"][0]["read_only_tools"]
        unknown = [pattern for pattern in reading if not matching(tools, pattern)]
        return f"It has no {', '.join(unknown)}." if unknown else None

    def run(self, case: Case, *flags: str) -> str:
        """Runs a task with nobody to ask, and returns what the model was told of the call."""
        arguments = {
            name: value.replace("{work}", str(self.work)) if isinstance(value, str) else value
            for name, value in case.arguments.items()
        }
        calls = [*self.system.first_calls, (case.tool, arguments)]
        model = Model([(f"{self.system.template}__{tool}", given) for tool, given in calls])
        self.received.clear()
        with serving(model.answer) as url:
            ran = self.deskhand("run", "Make the call.", "--model", "scripted", *flags, MODEL_URL=url)
        return model.told or ran.stderr

    def fault_of(self, case: Case) -> str | None:
        told = self.run(case)
        if case.asks:
            if self.received or "needs approval" not in told:
                return f"Without approval, the mock got {self.received}, and the model: {told}"
            told = self.run(case, "--yes")
        arrived = any(case.reaches in path for path in self.received) if case.reaches else not self.received
        if not arrived or case.tells not in told or "needs approval" in told or SECRET in told:
            return f"The mock got {self.received}, and the model: {told}"
        return None


def main() -> int:
    systems = {system.template: system for system in SYSTEMS}
    parser = argparse.ArgumentParser(prog="scripts/erp-servers", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="TEMPLATE", help=f"any of: {', '.join(systems)}")
    names = parser.parse_args().names or list(systems)
    if unknown := [name for name in names if name not in systems]:
        parser.error(f"there is no template {unknown[0]}")
    status = 0
    for name in names:
        with tempfile.TemporaryDirectory(prefix="erp-") as root:
            for expected, fault in Trial(systems[name], Path(root)).outcomes():
                print(f"{'ok  ' if fault is None else 'FAIL'}  {name}: {expected}", flush=True)
                if fault is not None:
                    print(fault, file=sys.stderr)
                    status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
