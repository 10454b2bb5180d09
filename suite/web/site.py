"""Serves folders on loopback, and passes on the JSON that is posted."""

import json
import mimetypes
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from ..loopback import QuietHandler, listen
from ..stage import REPOSITORY

PAGES = REPOSITORY / "crates/deskhand/tests/e2e/pages"


def file_in(folder: Path, path: str) -> bytes | None:
    file = (folder / path.lstrip("/")).resolve()
    return file.read_bytes() if file.is_relative_to(folder.resolve()) and file.is_file() else None


def site(
    content: Callable[[str], bytes | None], on_post: Callable[[Any], None], port: int = 0
) -> AbstractContextManager[str]:
    """`content` gives what is at a path. `on_post` gets what is sent to `/submit`."""

    class Handler(QuietHandler):
        def do_GET(self) -> None:
            path = unquote(urlsplit(self.path).path)
            if (body := content(path)) is None:
                return self.send_error(404)
            kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
            self.answer(body, f"{kind}; charset=utf-8" if kind.startswith("text/") else kind)

        def do_POST(self) -> None:
            if self.path != "/submit":
                return self.send_error(404)
            on_post(json.loads(self.body()))
            self.answer(b"{}", "application/json")

    return listen(Handler, port)


def wait_for(posts: list[Any], seconds: float = 5) -> None:
    """A page may send its request just after the step that led to it has ended."""
    deadline = time.monotonic() + seconds
    while not posts and time.monotonic() < deadline:
        time.sleep(0.05)


def test_pages(npm: Path, on_post: Callable[[Any], None], port: int = 0) -> AbstractContextManager[str]:
    """Serves the pages of the browser tests, with the packages in `npm` under `/npm/`."""

    def content(path: str) -> bytes | None:
        return file_in(npm, path.removeprefix("/npm/")) if path.startswith("/npm/") else file_in(PAGES, path)

    return site(content, on_post, port)
