"""A web server on loopback, for the mocks and the scripted model."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from ..loopback import QuietHandler, listen


class Request(NamedTuple):
    origin: str
    path: str
    body: Any


@contextmanager
def serving(answer: Callable[[Request], object]) -> Iterator[str]:
    """Yields the address. An answer that is a string is sent as an event stream, and any other as JSON."""

    class Handler(QuietHandler):
        def do_POST(self) -> None:
            reply = answer(Request(origin, self.path.partition("?")[0], json.loads(self.body() or "null")))
            if isinstance(reply, str):
                self.answer(reply.encode(), "text/event-stream")
            else:
                self.answer(json.dumps(reply).encode(), "application/json")

        do_GET = do_POST

    with listen(Handler) as origin:
        yield origin
