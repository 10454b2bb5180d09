"""Runs each example as its user would."""

import json
import os
import random
import signal
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from . import judge
from .office import Office
from .orders import Order, made_up, write_workbook

RESULTS = "orders.enter_orders.results.csv"
ORDERS = 100
DROPPED_ORDERS = 5
KILLS = 3
# Long enough for logging in and about two orders.
LATEST_KILL_SECONDS = 15


@dataclass
class Outcome:
    # Whether Deskhand said that it did everything.
    claims_success: bool
    faults: list[str]
    counts: Counter[str] = field(default_factory=Counter)


def enter_orders(office: Office, chance: random.Random, rows: int | None) -> Outcome:
    orders = made_up(rows or ORDERS, chance)
    write_workbook(office.work / "orders.xlsx", orders)
    succeeded = office.succeeds("script", "run", "enter_orders.md", "--data", "orders.xlsx", "--yes")
    counts = Counter(line["status"] for line in judge.read_csv(office.work / RESULTS))
    return Outcome(succeeded, faults_of_orders(office, orders, office.work), counts)


def export_parties(office: Office, _chance: random.Random, _rows: int | None) -> Outcome:
    succeeded = office.succeeds("script", "run", "export_parties.md", "--yes")
    file = office.work / "parties.csv"
    return Outcome(succeeded, list(judge.parties(file)), Counter(exported=len(judge.read_csv(file))))


def add_products(office: Office, _chance: random.Random, _rows: int | None) -> Outcome:
    office.start(sys.executable, "catalogue_site.py", str(office.port))
    office.add_server("prices", sys.executable, "prices_server.py")
    succeeded = office.succeeds("script", "run", "add_products.md", f"site={office.url}", "--yes")
    return Outcome(succeeded, list(judge.products(office.database, office.work)))


def drop_orders(office: Office, chance: random.Random, rows: int | None) -> Outcome:
    """Plays the scheduler itself, so that no crontab or timer is touched."""
    inbox = office.work / "inbox"
    inbox.mkdir()
    office.start_keychain()
    schedule = ["enter_orders.md", "--when-file", "inbox/*.xlsx", "--scheduler", "none", "--yes"]
    if not office.succeeds("schedule", "add", *schedule):
        return Outcome(False, ["The schedule was not added."])
    # From here on, the password must come from the keychain.
    del office.env["DESKHAND_SECRET_PASSWORD"]
    orders = made_up(rows or DROPPED_ORDERS, chance)
    write_workbook(inbox / "orders.xlsx", orders)

    wake = ["schedule", "run", "enter_orders", "--if-due"]
    kills = sum(is_killed(office.launch(*wake), chance.uniform(0, LATEST_KILL_SECONDS)) for _ in range(KILLS))
    office.succeeds(*wake)
    # A wake with nothing due exits with 0 too, so only the log tells how the file's last run ended.
    log = [json.loads(line) for line in office.deskhand("schedule", "log", "--json").splitlines()]
    succeeded = bool(log) and log[-1]["status"] == "done"
    faults = faults_of_orders(office, orders, inbox)
    # With no row left, this must enter nothing.
    office.succeeds("schedule", "run", "enter_orders")
    steps = (office.root / "deskhand.txt").read_text()
    counts = Counter(kills=kills, looked_up=steps.count("was interrupted, so the script looks it up"))
    counts["found_stored"] = (
        (inbox / RESULTS).read_text().count("found that the app holds it") if succeeded else 0
    )
    return Outcome(succeeded, faults or faults_of_orders(office, orders, inbox), counts)


def faults_of_orders(office: Office, orders: list[Order], folder: Path) -> list[str]:
    results = judge.read_csv(folder / RESULTS)
    return [*judge.orders(office.database, orders, results), *judge.undone(results)]


def is_killed(wake: subprocess.Popen[bytes], seconds: float) -> bool:
    """Kills a wake and the script that it runs after this time, unless it has ended by then."""
    with suppress(subprocess.TimeoutExpired):
        wake.wait(seconds)
        return False
    wake.send_signal(signal.SIGSTOP)
    for listed in Path(f"/proc/{wake.pid}/task").glob("*/children"):
        for child in listed.read_text().split():
            os.kill(int(child), signal.SIGKILL)
    wake.kill()
    return wake.wait() == -signal.SIGKILL


EXAMPLES: dict[str, Callable[[Office, random.Random, int | None], Outcome]] = {
    run.__name__: run for run in [enter_orders, export_parties, add_products, drop_orders]
}
