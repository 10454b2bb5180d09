"""Real tasks for a model. `tasks/` defines them, `stage.py` is where one is done, and `__main__.py` runs them."""
