"""Runs tasks against a model, or proves their checkers."""

import argparse
import json
import statistics
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from .stage import REPOSITORY, Stage
from .tables import table
from .task import Task
from .tasks import TASKS


@dataclass
class Result:
    task: Task
    is_done: bool
    calls: int
    tokens: int
    seconds: float
    answer: str
    replayed: bool | None = None

    def row(self) -> str:
        replayed = {None: "", True: "yes", False: "NO"}[self.replayed]
        cells = [self.task.name, "yes" if self.is_done else "NO", self.calls, len(self.task.reference)]
        return "| " + " | ".join(map(str, [*cells, self.tokens, round(self.seconds), replayed])) + " |"


def prove(task: Task) -> bool:
    """Whether the checker fails when nothing is done, and passes on the reference solution."""
    with Stage() as stage:
        task.set_up(stage)
        passes_idle = task.passes(stage, "Done.", patience=0)
        told = stage.call([(tool, stage.fill(arguments)) for tool, arguments in task.reference])
        is_sound = not passes_idle and task.passes(stage, task.answer)
        print(
            f"{task.name}: {'proved' if is_sound else f'NOT PROVED (idle passes: {passes_idle})'}", flush=True
        )
        if not is_sound:
            print(told, stage.posts, stage.errors[-500:], file=sys.stderr)
        return is_sound


def attempt(task: Task, settings: str, record: Path) -> Result:
    with Stage(settings) as stage:
        task.set_up(stage)
        start = time.monotonic()
        stream = stage.deskhand("run", "--yes", "--json", "--save-as", "suite", stage.fill(task.sentence))
        seconds = time.monotonic() - start
        (record / f"{task.name}.jsonl").write_text(stream)
        events = [json.loads(line) for line in stream.splitlines()]
        end = next((event for event in events if event["type"] == "task_finished"), None)
        if not end:
            sys.exit(f"{task.name} did not run:\n{stage.errors}")
        # A service that reports no usage leaves Deskhand's own estimate of each request.
        estimate = sum(event["context_used"] for event in events if event["type"] == "turn_started")
        tokens = end["usage"]["input"] + end["usage"]["output"] or estimate
        result = Result(task, task.passes(stage, end["text"]), end["turns"], tokens, seconds, end["text"])
        script = record / f"{task.name}.md"
        script.unlink(missing_ok=True)
        stage.keep_script("suite", script)
    if result.is_done and task.is_on_desktop:
        result.replayed = script.exists() and replay(task, script, stage)
    return result


def replay(task: Task, script: Path, first: Stage) -> bool:
    """Runs the script on a new desktop, with no model, and the folder and port of the first run."""
    with Stage(like=first) as stage:
        task.set_up(stage)
        script.with_suffix(".replay").write_text(
            stage.deskhand("script", "run", "--yes", str(script)) + stage.errors
        )
        return task.passes(stage, task.answer)


def summary(results: list[Result]) -> str:
    replays = [result.replayed for result in results if result.replayed is not None]
    share = statistics.median(result.calls / len(result.task.reference) for result in results)
    lines = [
        f"Finished: {sum(result.is_done for result in results)} of {len(results)}.",
        f"Model calls for each step of the reference, median: {share:.2f}.",
        f"Replayed with no model: {sum(replays)} of {len(replays)}.",
    ]
    lines += [
        f"\n{result.task.name} failed, and said: {result.answer}" for result in results if not result.is_done
    ]
    return "\n".join(lines)


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="scripts/suite",
        description=__doc__,
        epilog="For tasks in OSWorld's format, see --tasks FOLDER --help. For the browser, see web --help.",
    )
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--config", type=Path, help="a config.toml that names the model")
    mode.add_argument("--prove", action="store_true", help="try each checker, with no model")
    parser.add_argument("names", nargs="*", metavar="TASK", help=f"any of: {', '.join(TASKS)}")
    options = parser.parse_args()
    if unknown := set(options.names) - set(TASKS):
        parser.error(f"no such task: {', '.join(unknown)}")
    tasks = [TASKS[name] for name in options.names or TASKS]
    if options.prove:
        return sum(not prove(task) for task in tasks) > 0
    record = REPOSITORY / "target/suite"
    record.mkdir(exist_ok=True)
    print(table(["Task", "Finished", "Model calls", "Reference steps", "Tokens", "Seconds", "Replayed"], []))
    results = []
    for task in tasks:
        results.append(attempt(task, options.config.read_text("utf-8-sig"), record))
        print(results[-1].row(), flush=True)
    print(f"\n{summary(results)}\n\nThe events and the scripts are in {record}.")
    return not all(result.is_done for result in results)


sys.exit(main())
