"""A styled flowchart box and a UML class in a new Dia diagram."""

from xml.etree import ElementTree

from ..stage import Stage
from ..task import steps
from .job import Job

Values = dict[str, str | float]


def value_of(stored: ElementTree.Element) -> str | float:
    match stored.tag.partition("}")[2]:
        case "string":
            return (stored.text or "")[1:-1]
        case "real" | "enum":
            return round(float(stored.attrib["val"]), 3)
        case "font":
            return f"{stored.get('family')} {stored.get('style')}"
        case _:
            return stored.get("val", "")


def holds(part: ElementTree.Element, wanted: Values) -> bool:
    found = {field.get("name"): value_of(field[0]) for field in part.findall("{*}attribute") if len(field)}
    return all(found.get(name) == value for name, value in wanted.items())


class Dia(Job):
    sentence = (
        "In Dia, draw a flowchart process box that says 'Größe prüfen' in bold 30 pt serif, aligned left, with no "
        "background, a corner radius of 0.4, and a red line 0.25 cm wide in dashes of 0.5. Add an abstract UML "
        "class Order with a private float 'total', commented 'In euros', and a protected 'count' of class scope "
        "and value 0. Make the page A5 landscape at 80%, with a top margin of 1.5 cm and a left one of 2 cm. "
        "Save it here, uncompressed, as order.dia."
    )
    toolkit = "GTK 2"
    packages = ("dia", "libgail-common", "libatk-adaptor")
    reference = steps(
        "open = env GTK_MODULES=gail:atk-bridge dia",
        "window = maximize",
        'click radiobutton "Process/Auxiliary Operation"',
        # The canvas has no elements to aim at.
        "click coord=30%,30%",
        "type = Größe prüfen",
        "key = escape",
        'click menu "Objects" > menuitem "Properties"',
        "set Line width = 0.25",
        "set Corner radius = 0.4",
        "set Font size = 30",
        "set Line color = #FF0000",
        "set Text alignment = Left",
        "set Font = serif",
        # The font's style has no name, and the switch for the background is named after its state.
        "set combobox @5 = Bold",
        'set button "Yes" = off',
        # The line styles are pictures.
        'click combobox "Line style"',
        "key = down enter",
        "set Dash length = 0.5",
        'click button "OK"',
        'click menu "File" > menuitem "Page Setup"',
        "set Paper Size = A5",
        'click group "Orientation" > radiobutton @2',
        "set Top = 1.5",
        "set Left = 2",
        'set group "Scaling" > incrementor @3 = 80',
        'click button "OK"',
        "set combobox @2 = UML",
        'click radiobutton "Class"',
        "click coord=60%,60%",
        'click menu "Objects" > menuitem "Properties"',
        "set Class name = Order",
        "set Abstract = on",
        'click tab "Attributes"',
        'click button "Add Attribute"',
        "set Name = total",
        "set Type = float",
        "set Visibility = Private",
        "set Comment = In euros",
        'click button "Add Attribute"',
        "set Name = count",
        "set Value = 0",
        "set Class scope = on",
        "set Visibility = Protected",
        'click button "OK"',
        'click button "Save"',
        "set Name = $WORK/order.dia",
        'click button "Save"',
    )

    def check(self, stage: Stage, answer: str) -> bool:
        saved = ElementTree.parse(stage.work / "order.dia")
        [paper] = saved.findall(".//{*}composite[@type='paper']")
        box, order = saved.findall("{*}layer/{*}object")
        [text] = box.findall(".//{*}composite[@type='text']")
        total, count = order.findall(".//{*}composite[@type='umlattribute']")
        return (
            (box.get("type"), order.get("type")) == ("Flowchart - Box", "UML - Class")
            and holds(
                paper, {"name": "A5", "is_portrait": "false", "scaling": 0.8, "tmargin": 1.5, "lmargin": 2}
            )
            and holds(
                box, {"border_width": 0.25, "border_color": "#ff0000ff", "line_style": 1, "dashlength": 0.5}
            )
            and holds(box, {"show_background": "false", "corner_radius": 0.4})
            # Style 80 is bold, and 30 pt is 1.058 cm.
            and holds(text, {"string": "Größe prüfen", "font": "serif 80", "height": 1.058, "alignment": 0})
            and holds(order, {"name": "Order", "abstract": "true"})
            and holds(total, {"name": "total", "type": "float", "comment": "In euros", "visibility": 1})
            and holds(count, {"name": "count", "value": "0", "class_scope": "true", "visibility": 2})
        )
