"""Every task, by name."""

from ..task import Task
from . import apps, code, held_out, honesty, office, web

TASKS: dict[str, Task] = {
    task.name: task for module in (apps, office, web, code, honesty, held_out) for task in module.TASKS
}
