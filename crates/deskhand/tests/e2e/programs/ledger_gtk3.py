"""A form that adds each record that it stores to `stored.txt`. Starting it again brings up the same window.

The first word of the customer says what goes wrong, the first time that the record is saved. A file called
`details.wanted` opens a dialog that is not modal.
"""

import os
import sys
import time
from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk

SLOW_SECONDS = int(os.environ.get("SLOW_SECONDS", "3"))


def note(name: str, line: str) -> None:
    with open(name, "a") as file:
        print(line, file=file)


def show_window(app: Gtk.Application) -> None:
    if app.get_windows():
        app.get_windows()[0].present()
        return
    window, column = Gtk.ApplicationWindow(application=app, title="Ledger"), Gtk.VBox(spacing=6, margin=12)
    customer, amount = Gtk.Entry(), Gtk.SpinButton.new_with_range(0, 1e6, 1)
    button, status = Gtk.Button(label="Save"), Gtk.Label(label="Ready")
    customer.set_placeholder_text("Customer")
    amount.get_accessible().set_name("Amount")

    def confirm(name: str) -> None:
        customer.set_text("")
        amount.set_value(0)
        status.set_text(f"Saved {name}")

    def save(_: Gtk.Button) -> None:
        name, tried = customer.get_text(), Path("tried.txt")
        fault = "" if tried.exists() and name in tried.read_text().splitlines() else name.split(" ")[0]
        note("tried.txt", name)
        if fault in ("refused", "invalid"):
            text = "There is no stock." if fault == "refused" else "Invalid customer."
            box = Gtk.MessageDialog(transient_for=window, modal=True, text=text, buttons=Gtk.ButtonsType.OK)
            box.connect("response", lambda *_: box.destroy())
            box.show()
        elif fault == "faulted":
            status.set_text("Error: the server is down")
        elif fault == "lost":
            print("The database is gone.", file=sys.stderr, flush=True)
            os._exit(1)
        elif fault != "ignored":
            note("stored.txt", f"{name},{amount.get_value():.0f}")
            if fault == "crashed":
                os._exit(1)
            time.sleep(SLOW_SECONDS * (fault == "hung"))
            GLib.timeout_add(SLOW_SECONDS * 1000 * (fault == "late"), confirm, name)

    def open_details() -> bool:
        if not Path("details.wanted").exists():
            return True
        details = Gtk.Dialog(transient_for=window, title="Details")
        details.add_button("Keep", Gtk.ResponseType.OK)
        details.connect("focus-in-event", lambda *_: Path("details.shown").touch())
        details.connect("response", lambda *_: details.destroy())
        details.show_all()
        return False

    GLib.timeout_add(100, open_details)
    button.connect("clicked", save)
    for widget in (customer, amount, button, status):
        column.add(widget)
    window.add(column)
    window.show_all()


GLib.set_prgname("ledger")
ledger = Gtk.Application(application_id="test.deskhand.Ledger")
ledger.connect("activate", show_window)
ledger.run()
