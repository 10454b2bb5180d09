"""Every task, by name."""

from ..task import Task
from . import apps, code, honesty, office, web

TASKS: dict[str, Task] = {
    task.name: task for module in (apps, office, web, code, honesty) for task in module.TASKS
}
