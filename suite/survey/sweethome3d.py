"""A bed, the compass and some preferences in Sweet Home 3D."""

from xml.etree import ElementTree
from zipfile import ZipFile

from ..stage import Stage
from ..task import steps
from .job import Job


class SweetHome3D(Job):
    sentence = (
        "In Sweet Home 3D, add the Bedroom's Bed, call it “Lit d’été 床”, and make it 160 cm wide, shiny and "
        "turned by 90°. Hide the compass, with north at 30° and Shanghai's time zone. Prefer new walls of "
        "12 cm, millimetres, no grid, DejaVu Serif and recovery data every 7 minutes. Save it as 卧室.sh3d."
    )
    toolkit = "Swing"
    packages = ("sweethome3d", "libatk-wrapper-java-jni", "fonts-dejavu-core")
    reference = steps(
        # Java takes no notice of HOME.
        "open = env JAVA_CLASSPATH=/usr/share/java/java-atk-wrapper.jar"
        ' "JAVA_TOOL_OPTIONS=-Duser.home=$WORK/../home'
        ' -Djavax.accessibility.assistive_technologies=org.GNOME.Accessibility.AtkWrapper" sweethome3d',
        # The catalogue's rows are not in the outline. These points are Bedroom, and then Bed.
        "double_click coord=205,187",
        "click coord=240,205",
        'click button "Add catalog*"',
        'click cell "144.6"',
        'click menu "Furniture" > menuitem "Modify"',
        'set textfield "Name" = Lit d’été 床',
        "set Width (cm) = 160",
        "set Angle (°) = 90",
        'click radiobutton "Shiny"',
        'click button "OK"',
        'click menu "Plan" > menuitem "Modify compass"',
        "set Time zone = Asia/Shanghai",
        "set North direction (°) = 30",
        "set Visible in plan = off",
        'click button "OK"',
        'click button "Edit preferences"',
        "set combobox @2 = Millimeter",
        "set New walls thickness = 120",
        'set checkbox "Visible" @3 = off',
        "set Default font = DejaVu Serif",
        "set incrementor @4 = 7",
        'click button "OK"',
        'click menu "File" > menuitem "Save as"',
        "set File Name = $WORK/卧室.sh3d",
        'click dialog > button "Save"',
    )
    bed = {"name": "Lit d’été 床", "width": "160.0", "angle": "1.5707964", "shininess": "0.5"}
    compass = {"northDirection": "0.5235988", "timeZone": "Asia/Shanghai", "visible": "false"}
    options = {
        "newWallThickness": "12.0",
        "extensibleUnit": "MILLIMETER",
        "gridVisible": "false",
        "defaultFontName": "DejaVu Serif",
        "autoSaveDelayForRecovery": "420000",
    }

    def check(self, stage: Stage, answer: str) -> bool:
        with ZipFile(stage.work / "卧室.sh3d") as archive:
            home = ElementTree.fromstring(archive.read("Home.xml"))
        entries = ElementTree.fromstring(stage.read("../home/.eteks/sweethome3d/preferences.xml"))
        saved = {entry.get("key"): entry.text for entry in entries}
        return (
            any(self.bed.items() <= piece.attrib.items() for piece in home.iter("pieceOfFurniture"))
            and any(self.compass.items() <= rose.attrib.items() for rose in home.iter("compass"))
            and self.options.items() <= saved.items()
        )
