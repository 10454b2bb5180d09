"""Preferences, metadata, a copy and a new name for pictures in Geeqie."""

from xml.etree import ElementTree

from ..stage import Stage
from ..task import steps
from .job import Job, run_python

# Each picture has a width of its own, which tells it from the others in the result.
MAKE = """
import cairo
for name, width in ("a", 200), ("b", 210), ("c", 220):
    cairo.ImageSurface(cairo.FORMAT_RGB24, width, 150).write_to_png(f"{name}.png")
"""
SETTINGS = {
    "thumbnails.quality": "2",
    "thumbnails.max_width": "128",
    "thumbnails.max_height": "128",
    "thumbnails.collection_preview": "35",
    "thumbnails.use_exif": "true",
    "slideshow.repeat": "true",
    "image.image_cache_max": "256",
    "metadata.enable_metadata_dirs": "true",
    "metadata.keywords_case_sensitive": "true",
}


class Geeqie(Job):
    sentence = (
        "Give Geeqie bilinear thumbnails of 128 x 128, from EXIF where there are any, a collection preview "
        "of 35, a repeating slide show and an image cache of 256 MiB. Have it keep metadata in .metadata, "
        "with case-sensitive keywords. Save for b.png the title '海边 été', the keywords 假期 and Art, the "
        "comment 'Café by the sea' and rating 4. Copy c.png to out, rename a.png to 山é.png, and quit."
    )
    toolkit = "GTK 3"
    packages = ("geeqie", "python3-cairo")
    reference = steps(
        "open = geeqie $WORK/a.png",
        'click menu "Edit" > menuitem "Preferences"',
        "set Quality = Bilinear (best, but slowest)",
        "set Size = 128 x 128",
        "set Collection preview = 35",
        "set Use EXIF thumbnails* = on",
        "set Repeat = on",
        "set Decoded image cache size (MiB) = 256",
        'click tab "Metadata"',
        "set Step 2)* = on",
        "set Permit Keywords* = on",
        'click button "OK"',
        'click cell "b.png"',
        'click menu "View" > menuitem "Info sidebar"',
        'set button "Title" > textfield = 海边 été',
        'set button "Keywords" > textfield @1 = 假期',
        'set button "Comment" > textfield = Café by the sea',
        # The checkbox of the keyword Art cannot be set as a cell, so it is reached by place.
        "click coord=649,160",
        'click menu "Edit" > menu "Rating" > menuitem "Rating 4"',
        'click button "Save metadata"',
        'click button "OK"',
        'click cell "c.png"',
        'click menu "File" > menuitem "Copy..."',
        "set combobox > textfield = $WORK/out",
        'click button "Copy"',
        'click cell "a.png"',
        'click menu "File" > menuitem "Rename..."',
        # The field has no label while it is out of view.
        "window = maximize",
        'set textfield "New name" = 山é.png',
        'click button "Rename"',
        'click menu "File" > menuitem "Quit"',
    )

    def set_up(self, stage: Stage) -> None:
        stage.sh("mkdir out")
        run_python(stage, MAKE)

    def check(self, stage: Stage, answer: str) -> bool:
        settings = ElementTree.fromstring(stage.read("../home/.config/geeqie/geeqierc.xml")).findall("global")
        description = ElementTree.fromstring(stage.read(".metadata/b.png.gq.xmp"))[0][0]
        texts = {
            tag: [item.text for item in description.findall(f"{{*}}{tag}/*/*")]
            for tag in ("title", "subject", "description")
        }
        widths = {
            str(file.relative_to(stage.work)): int.from_bytes(file.read_bytes()[16:20], "big")
            for file in stage.work.rglob("*.png")
        }
        return (
            SETTINGS.items() <= settings[0].attrib.items()
            and texts
            == {"title": ["海边 été"], "subject": ["假期", "Art"], "description": ["Café by the sea"]}
            and description.get("{http://ns.adobe.com/xap/1.0/}Rating") == "4"
            and widths == {"山é.png": 200, "b.png": 210, "c.png": 220, "out/c.png": 220}
        )
