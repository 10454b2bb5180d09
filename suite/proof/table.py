"""Does each control as a person and through Deskhand, and compares the app's logs."""

import json
import sys
import time
from collections import Counter
from dataclasses import dataclass
from functools import partial
from textwrap import indent

from ..client import Reply
from ..stage import Stage
from ..tables import table
from .app import App
from .controls import CONTROLS
from .deskhand import Deskhand, Step, steps_for
from .log import Line, shown, without_raw
from .person import reference
from .toolkits import Toolkit

SETTINGS = {"default": "", "requests": '[gui]\nreal_input = "never"'}
WAYS = ["person", *SETTINGS]
LEAST_EQUAL = 0.95


@dataclass
class Pair:
    way: str
    toolkit: str
    control: str
    expected: list[Line]
    logged: list[Line]
    steps: list[Step]
    reply: Reply

    @property
    def verdict(self) -> str:
        if self.way == "person":
            return "done"
        if not self.reply.is_done:
            return "refused"
        if self.way == "requests" and "unverified" in self.reply.text.lower():
            return f"unverified ({self.likeness})"
        return "equal" if self.logged == self.expected else "FALSE"

    @property
    def likeness(self) -> str:
        if self.logged == self.expected:
            return "equal"
        return "equal but raw" if without_raw(self.logged) == without_raw(self.expected) else "different"

    def details(self) -> str:
        parts = [f"Person:   {shown(self.expected)}"]
        if self.steps:
            parts += [
                f"Deskhand: {shown(self.logged)}",
                f"Steps:    {json.dumps(self.steps)}",
                self.reply.text,
            ]
        body = indent("\n".join(parts), "    ")
        return f"{self.toolkit} {self.control}, {self.way}: {self.verdict}\n\n{body}\n"


def prove(toolkit: Toolkit, names: list[str], ways: list[str], is_verbose: bool) -> list[Pair]:
    """The person goes first whatever the ways, since the others are judged by that log."""
    controls = toolkit.among(names)
    pairs = []

    def keep(pair: Pair) -> None:
        pairs.append(pair)
        if is_verbose:
            print(pair.details(), flush=True)

    with Stage() as stage:
        with App(stage, toolkit) as app:
            expected = {control.name: reference(app, control) for control in controls}
        if "person" in ways:
            for name, lines in expected.items():
                keep(Pair("person", toolkit.name, name, lines, lines, [], Reply(True, "")))
        for way in filter(SETTINGS.__contains__, ways):
            with App(stage, toolkit) as app, Deskhand(stage, SETTINGS[way]) as deskhand:
                outline = deskhand.look()
                if is_verbose:
                    print(f"{toolkit.name}, {way}:\n\n{indent(outline, '    ')}\n", flush=True)
                for control in controls:
                    steps, lines = steps_for(app, control, control.value), expected[control.name]
                    reply = deskhand.act(steps)
                    logged = app.outcome(partial(is_like, lines), 1 if reply.is_done else 0)
                    keep(Pair(way, toolkit.name, control.name, lines, logged, steps, reply))
                    app.recover()
    return pairs


def is_like(expected: list[Line], logged: list[Line]) -> bool:
    return without_raw(logged) == without_raw(expected)


def markdown(pairs: list[Pair]) -> str:
    verdicts = {(pair.control, pair.toolkit): pair.verdict for pair in pairs}
    toolkits = list(dict.fromkeys(pair.toolkit for pair in pairs))
    names = [control.name for control in CONTROLS if any(pair.control == control.name for pair in pairs)]
    rows = [[name, *(verdicts.get((name, toolkit), "-") for toolkit in toolkits)] for name in names]
    return table(["Control", *toolkits], rows)


def run(toolkits: list[Toolkit], names: list[str], ways: list[str], is_verbose: bool) -> bool:
    pairs, errors = [], []
    for toolkit in toolkits:
        began = time.monotonic()
        try:
            pairs += prove(toolkit, names, ways, is_verbose)
        except RuntimeError as error:
            errors.append(error)
        print(f"{toolkit.name} took {time.monotonic() - began:.0f} s.", file=sys.stderr)
    by_way = {way: [pair for pair in pairs if pair.way == way] for way in ways}
    for way, own in by_way.items():
        print(f"## {way}\n\n{markdown(own)}\n")
    if unequal := [pair for pair in pairs if pair.verdict not in ("equal", "done")]:
        print("## Details\n", *(pair.details() for pair in unequal), sep="\n")
    print("## Totals\n")
    for way, own in by_way.items():
        counts = Counter(pair.verdict for pair in own).most_common()
        print(f"- {way}: {len(own)} pairs", *(f"{count} {verdict}" for verdict, count in counts), sep=", ")
    for reason in errors:
        print(f"- Not judged: {reason}")
    default = [pair.verdict for pair in by_way.get("default", [])]
    is_enough = default.count("equal") >= LEAST_EQUAL * len(default)
    return is_enough and not errors and all(pair.verdict != "FALSE" for pair in pairs)
