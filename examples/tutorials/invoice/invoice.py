#!/usr/bin/python3
"""A small GTK app that adds tax to an amount. The tutorial on testing an app in CI tests it."""

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk

TAX_RATE = 0.20


def calculate(_button: Gtk.Button) -> None:
    try:
        result.set_text(f"Total: {float(amount.get_text()) * (1 + TAX_RATE):.2f}")
    except ValueError:
        result.set_text("The amount must be a number")


GLib.set_prgname("invoice")
amount, result = Gtk.Entry(), Gtk.Label()
button = Gtk.Button(label="Calculate")
button.connect("clicked", calculate)

form = Gtk.Grid(row_spacing=12, column_spacing=12, margin=24)
form.attach(Gtk.Label(label="Amount", mnemonic_widget=amount), 0, 0, 1, 1)
form.attach(amount, 1, 0, 1, 1)
form.attach(button, 2, 0, 1, 1)
form.attach(result, 0, 1, 3, 1)

window = Gtk.Window(title="Invoice", child=form)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
