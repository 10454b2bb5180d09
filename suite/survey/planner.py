"""A project with three tasks and a resource in Planner."""

from xml.etree import ElementTree

from ..stage import Stage
from ..task import steps
from .job import Job


class Planner(Job):
    sentence = (
        "In Planner, make Acme's project 'Fête 北京', managed by René, from 1 March 2027. Its tasks are "
        "Étude (3 days), 建造 and the milestone Done. 建造 has a fixed duration of 4 days, priority 7 and "
        "the note 'Béton 混凝土', is 40% complete, and starts a day after Étude starts. Assign it the "
        "material Zoé (ZO, zoe@example.org, cost 45). Save it here as fête.planner."
    )
    toolkit = "GTK 3"
    packages = ("planner",)
    reference = steps(
        "open = planner",
        "window = maximize",
        'click menu "Project" > menuitem "Edit Project Properties"',
        'set textfield "Name" = Fête 北京',
        "set Organization = Acme",
        "set Manager = René",
        "set Start = 03/01/27",
        'click button "Close"',
        'click button "Insert Task"',
        'click button "Insert Task"',
        'click button "Insert Task"',
        'set row "1" > cell @2 = Étude',
        'set row "1" > cell @3 = 3d',
        'set row "2" > cell @2 = 建造',
        'set row "3" > cell @2 = Done',
        # The side bar's buttons have no names.
        'click menu "View" > Resources',
        'click button "Insert Resource"',
        "set table > row > cell @1 = Zoé",
        'click menu "Actions" > menuitem "Edit Resource Properties"',
        # The field for the name has this label too.
        'set textfield "Short name" @1 = ZO',
        "set Email = zoe@example.org",
        'set textfield "Cost" = 45',
        'set combobox "Type" = Material',
        'click button "Close"',
        'click menu "View" > Tasks',
        'click cell "建造"',
        'click menu "Actions" > menuitem "Edit Task"',
        'set textfield "Work" = 4d',
        "set Priority = 7",
        'set incrementor "Complete" = 40',
        "set Fixed duration = on",
        'click tab "Notes"',
        'set tab "Notes" > textfield = Béton 混凝土',
        'click tab "Predecessors"',
        'click button "Add"',
        "set Relation type = Start to start (SS)",
        'set textfield "Lag" = 1d',
        'click button "OK"',
        'click tab "Resources"',
        'set dialog > row "Zoé" > cell @2 = on',
        'click button "Close"',
        'click cell "Done"',
        'click menu "Actions" > menuitem "Edit Task"',
        "set Milestone = on",
        'click button "Close"',
        'click button "Save"',
        'set textfield "Name" = $WORK/fête.planner',
        'click button "Save"',
    )

    def check(self, stage: Stage, answer: str) -> bool:
        saved = ElementTree.parse(stage.work / "fête.planner").getroot()
        study, build, done = saved.findall("tasks/task")
        [link] = build.findall("predecessors/predecessor")
        [resource] = saved.findall("resources/resource")
        [allocation] = saved.findall("allocations/allocation")
        # Work is in seconds, at eight hours a day, and a resource of type 2 is a material.
        wanted = [
            (saved, {"name": "Fête 北京", "company": "Acme", "manager": "René"}),
            (saved, {"project-start": "20270301T000000Z"}),
            (study, {"name": "Étude", "work": "86400"}),
            (build, {"name": "建造", "work": "115200", "scheduling": "fixed-duration", "priority": "7"}),
            (build, {"note": "Béton 混凝土", "percent-complete": "40"}),
            (link, {"predecessor-id": "1", "type": "SS", "lag": "86400"}),
            (done, {"name": "Done", "type": "milestone"}),
            (resource, {"name": "Zoé", "short-name": "ZO", "email": "zoe@example.org"}),
            (resource, {"type": "2", "std-rate": "45"}),
            (allocation, {"task-id": "2", "resource-id": "1"}),
        ]
        return all(values.items() <= part.attrib.items() for part, values in wanted)
