"""The loopback server of the page, and the Firefox profile that reaches nothing else."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..loopback import QuietHandler, listen
from .toolkits import APPS

PAGES = {"/": ("page.html", "text/html"), "/page.js": ("page.js", "text/javascript")}


@contextmanager
def site(folder: Path) -> Iterator[str]:
    """Serves the page, and keeps what it posts in the files that the other apps write. Gives its URL."""

    class Handler(QuietHandler):
        def do_GET(self) -> None:
            if self.path not in PAGES:
                return self.send_error(404)
            name, kind = PAGES[self.path]
            self.answer((APPS / name).read_bytes(), kind)

        def do_POST(self) -> None:
            if self.path not in ("/log", "/places"):
                return self.send_error(404)
            body = self.body()
            if self.path == "/log":
                with (folder / "log").open("ab") as log:
                    log.write(body)
            else:
                (folder / "places.new").write_bytes(body)
                (folder / "places.new").replace(folder / "places")
            self.send_response(204)
            self.end_headers()

    with listen(Handler) as origin:
        write_profile(folder / "profile", int(origin.rpartition(":")[2]))
        yield f"{origin}/"


def write_profile(profile: Path, port: int) -> None:
    """Makes the server Firefox's proxy, which refuses all but the page, and skips the first run."""
    settings: dict[str, object] = {"network.proxy.type": 1, "network.trr.mode": 5}
    for scheme in ("http", "ssl"):
        settings |= {f"network.proxy.{scheme}": "127.0.0.1", f"network.proxy.{scheme}_port": port}
    for name in [
        *["network.proxy.failover_direct", "network.proxy.allow_bypass"],
        *["network.captive-portal-service.enabled", "network.connectivity-service.enabled"],
        *["browser.aboutwelcome.enabled", "browser.preonboarding.enabled"],
        *["datareporting.policy.dataSubmissionEnabled", "browser.shell.checkDefaultBrowser"],
    ]:
        settings[name] = False
    profile.mkdir()
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in settings.items()]
    (profile / "user.js").write_text("".join(lines))
