# mypy: disable-error-code="import-not-found"
"""Measures the naming of icons on desktop themes. scripts/icons runs it, and docs/benchmarks.md has the method."""

import argparse
import io
import itertools
import re
import subprocess
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import resvg_py
from PIL import Image, ImageChops, ImageDraw

# The right name, the icon's names in a freedesktop.org theme, and its command in LibreOffice.
COMMON = [
    ("save", "document-save", "save"),
    ("open", "document-open", "open"),
    ("print", "document-print", "print"),
    ("search", "edit-find system-search", "recsearch"),
    ("close", "window-close", "closedoc"),
    ("add", "list-add", ""),
    ("remove", "list-remove", ""),
    ("delete", "edit-delete", "delete"),
    ("settings", "configure emblem-system", "optionstreedialog"),
    ("back", "go-previous", "navigateback"),
    ("forward", "go-next", "navigateforward"),
    ("up", "go-up", "moveup"),
    ("down", "go-down", "movedown"),
    ("new", "document-new", "adddirect"),
    ("copy", "edit-copy", "copy"),
    ("cut", "edit-cut", "cut"),
    ("paste", "edit-paste", "paste"),
    ("undo", "edit-undo", "undo"),
    ("redo", "edit-redo", "redo"),
    ("refresh", "view-refresh", "refresh"),
    ("home", "go-home", ""),
    ("menu", "open-menu application-menu", ""),
    ("more", "view-more overflow-menu", ""),
    ("edit", "document-edit", "editdoc"),
    ("help", "help-contents", "helpindex"),
    ("zoom in", "zoom-in", "zoomin"),
    ("zoom out", "zoom-out", "zoomout"),
    ("play", "media-playback-start", ""),
    ("pause", "media-playback-pause", ""),
]
# Other icons of ordinary toolbars, for which any name is wrong.
OTHER_FILES = """application-exit bookmark-new call-start contact-new document-page-setup document-print-preview
document-properties document-revert document-save-as edit-clear edit-find-replace edit-select-all folder-new
format-indent-less format-indent-more format-justify-center format-justify-fill format-justify-left
format-justify-right format-text-bold format-text-italic format-text-strikethrough format-text-underline go-first
go-jump go-last insert-image insert-link mail-forward mail-message-new mail-reply-sender mail-send media-eject
media-playback-stop media-record media-seek-forward media-skip-backward media-skip-forward object-rotate-right
system-lock-screen tab-new view-fullscreen view-sort-ascending window-new zoom-fit-best zoom-original"""
OTHER_COMMANDS = """backcolor bold centerpara color controlcodes decrementindent defaultbullet defaultnumbering
exportdirecttopdf formatpaintbrush hyperlinkdialog incrementindent insertannotation insertgraphic insertobjectchart
insertpagebreak insertsymbol inserttable italic justifypara leftpara printpreview rightpara saveas sortascending
spelling strikeout subscript superscript underline"""


@dataclass(frozen=True)
class Theme:
    """Where a theme is under /usr/share, and whether a desktop lightens its grey parts on a dark toolbar."""

    place: str
    is_recoloured: bool


STYLES = "libreoffice/share/config/images_"
TUNING = {
    "Breeze": Theme("icons/breeze", True),
    "elementary Xfce": Theme("icons/elementary-xfce", False),
    "Sukapura": Theme(f"{STYLES}sukapura.zip", True),
}
HELD_OUT = {
    "Adwaita": Theme("icons/Adwaita/scalable", True),
    "Papirus": Theme("icons/Papirus", True),
    "Numix": Theme("icons/Numix", False),
    "Sifr": Theme(f"{STYLES}sifr.zip", True),
    "Colibre": Theme(f"{STYLES}colibre.zip", True),
    "Tango": Theme("icons/Tango", False),
    "Oxygen": Theme("icons/oxygen", False),
    "Karasa Jaga": Theme(f"{STYLES}karasa_jaga.zip", False),
}
SIZES = (16, 22, 24)
LIGHT, DARK = 240, 48
LOOKS = ("ink", "flat", "bordered", "disabled")
# The side of the square in which each case is drawn.
CELL = 48

# The right name or "", the icon's own name, and its picture.
Icon = tuple[str, str, Image.Image]


def theme_icons(folder: Path, size: int) -> Iterator[Icon]:
    """Yields a freedesktop.org theme's icons, each from the file that was drawn for the nearest size."""

    def distance(file: Path) -> tuple[bool, int, Path]:
        drawn_for = re.search(r"/(\d+)(x\d+)?/", str(file.relative_to(folder.parent)))
        return "symbolic" in file.name, abs(int(drawn_for[1]) - size) if drawn_for else 99, file

    files: dict[str, Path] = {}
    for file in sorted(folder.rglob("*.[ps][nv]g"), key=distance):
        if file.exists():
            files.setdefault(file.stem.removesuffix("-symbolic"), file)
    wanted = [(right, names.split()) for right, names, _ in COMMON] + [("", [n]) for n in OTHER_FILES.split()]
    for right, names in wanted:
        if name := next((name for name in names if name in files), None):
            content = files[name].read_bytes()
            if files[name].suffix == ".svg":
                content = resvg_py.svg_to_bytes(
                    content.decode(), width=size, height=size, dpi=96, skip_system_fonts=True
                )
            yield right, name, Image.open(io.BytesIO(content))


def style_icons(file: Path, size: int) -> Iterator[Icon]:
    """Yields the icons of a LibreOffice style, which has them at 16 and 24 pixels."""
    with zipfile.ZipFile(file) as style:
        lines = map(str.split, style.read("links.txt").decode().splitlines())
        links = {words[0]: words[1] for words in lines if len(words) == 2}
        wanted = [(right, command) for right, _, command in COMMON] + [
            ("", c) for c in OTHER_COMMANDS.split()
        ]
        for right, command in wanted:
            name = f"cmd/{'sc' if size == 16 else 'lc'}_{command}.png"
            if (name := links.get(name, name)) in style.NameToInfo:
                yield right, command, Image.open(io.BytesIO(style.read(name)))


def lighten(icon: Image.Image) -> Image.Image:
    """Inverts the grey parts of an icon."""
    red, green, blue, alpha = icon.split()
    chroma = ImageChops.lighter(ImageChops.difference(red, green), ImageChops.difference(red, blue))
    colours = icon.convert("RGB")
    colours.paste(ImageChops.invert(colours), mask=chroma.point(lambda level: 255 * (level < 32)))
    colours.putalpha(alpha)
    return colours


def draw(icon: Image.Image, background: int, look: str) -> tuple[Image.Image, tuple[int, int, int, int]]:
    """Draws an icon on a toolbar. Returns the picture, and the edges of the area that is to be named."""
    cell = Image.new("RGB", (CELL, CELL), (background,) * 3)
    start, end = (CELL - icon.width) // 2, (CELL + icon.width) // 2
    area = (start - 6, start - 5, end + 6, end + 5)
    alpha = icon.getchannel("A")
    if look == "bordered":
        box = (area[0], area[1], area[2] - 1, area[3] - 1)
        ImageDraw.Draw(cell).rounded_rectangle(box, 4, (background + 10,) * 3, (background * 2 // 3,) * 3)
    if look == "disabled":
        icon, alpha = icon.convert("LA").convert("RGBA"), alpha.point(lambda level: level // 2)
    cell.paste(icon, (start, start), alpha)
    if look == "ink":
        contrast = ImageChops.difference(cell, Image.new("RGB", cell.size, (background,) * 3))
        area = contrast.point(lambda level: level > 24).getbbox() or area
    return cell, area


def measure(theme: Theme, share: Path, command: list[str]) -> list[tuple[str, str, str]]:
    """Returns the icon's own name, the right name and the given name, for every case of a theme."""
    source = style_icons if theme.place.endswith(".zip") else theme_icons
    cases = []
    for size in SIZES:
        for right, name, picture in source(share / theme.place, size):
            icon = picture.convert("RGBA").resize((size, size), Image.Resampling.BICUBIC)
            variants = [(icon, LIGHT), (lighten(icon) if theme.is_recoloured else icon, DARK)]
            cases += [
                (name, right, *draw(shown, background, look))
                for (shown, background), look in itertools.product(variants, LOOKS)
            ]
    sheet, areas = Image.new("RGB", (CELL, CELL * len(cases))), ""
    for at, (_, _, cell, (left, top, right_edge, bottom)) in enumerate(cases):
        sheet.paste(cell, (0, at * CELL))
        areas += f"{left} {at * CELL + top} {right_edge - left} {bottom - top}\n"
    with tempfile.NamedTemporaryFile(suffix=".png") as file:
        sheet.save(file.name, compress_level=1)
        output = subprocess.check_output([*command, file.name], input=areas, text=True)
    return [(name, right, given) for (name, right, *_), given in zip(cases, output.splitlines(), strict=True)]


def row(title: str, results: list[tuple[str, str, str]]) -> str:
    common = sum(bool(right) for _, right, _ in results)
    named = sum(bool(given) for _, _, given in results)
    correct = sum(bool(given) and given == right for _, right, given in results)
    shares = (correct / common, (named - correct) / len(results), (named - correct) / max(named, 1))
    return (
        f"| {title} | {common} | {len(results) - common} | {' | '.join(f'{share:.1%}' for share in shares)} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("share", type=Path, help="the usr/share folder of the unpacked themes")
    parser.add_argument("program", help="the name_icons example of the vision crate")
    parser.add_argument("weights")
    parser.add_argument("--held-out", action="store_true", help="use the themes that are not for tuning")
    options = parser.parse_args()

    print("| Theme | Common | Others | Common named right | Wrong, of all | Wrong, of the names given |")
    print("|---|---|---|---|---|---|")
    everything = []
    for title, theme in (HELD_OUT if options.held_out else TUNING).items():
        results = measure(theme, options.share, [options.program, options.weights])
        print(row(title, results))
        everything += results
    print(row("All", everything))
    mistakes = Counter(f"{name} as {given}" for name, right, given in everything if given not in ("", right))
    print(
        "\nMost frequent mistakes:",
        ", ".join(f"{what} ({count})" for what, count in mistakes.most_common(15)),
    )


if __name__ == "__main__":
    main()
