"""Prints the licence of every crate in a release. Crates with the same text share one copy of it."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

PREFIXES = ("licen", "copying", "notice", "unlicense")


def cargo(words: str) -> str:
    return subprocess.check_output(["cargo", *words.split(), "--locked"], encoding="utf-8")


def main() -> None:
    tree = cargo("tree -p deskhand -p deskhand-ffi --edges normal,no-proc-macro --target all --prefix none")
    shipped = {tuple(line.split()[:2]) for line in tree.splitlines()}
    users: defaultdict[str, list[str]] = defaultdict(list)
    for crate in json.loads(cargo("metadata --format-version 1"))["packages"]:
        if not crate["source"] or (crate["name"], f"v{crate['version']}") not in shipped:
            continue
        files = sorted(Path(crate["manifest_path"]).parent.iterdir())
        texts = [
            file.read_text("utf-8", "replace").strip()
            for file in files
            if file.is_file() and file.name.lower().startswith(PREFIXES)
        ]
        credit = f"By {', '.join(crate['authors']) or 'its authors'}. See {crate['repository']} for the licence's text."
        for text in texts or [credit]:
            users[text].append(f"{crate['name']} {crate['version']} ({crate['license']})")
    parts = [Path("NOTICE").read_text("utf-8")]
    parts.append("Preact (MIT)\n\n" + Path("crates/app/page/vendor/LICENSE").read_text("utf-8"))
    parts += ["\n".join(names) + f"\n\n{text}\n" for text, names in users.items()]
    sys.stdout.buffer.write(f"\n{'=' * 80}\n".join(parts).encode())


if __name__ == "__main__":
    main()
