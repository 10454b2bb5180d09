"""A list of orders in GTK 3. Its argument is the number of rows. A second argument puts an icon beside each
customer. The order that is clicked is written to `clicked.txt`."""

import sys
from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk

GLib.set_prgname("orders")
count, store = int(sys.argv[1]), Gtk.ListStore(str, str)
for number in range(1, count + 1):
    store.append([f"Order {number}", f"Customer {number % (count // 2)}"])
view = Gtk.TreeView(model=store, activate_on_single_click=True)
for index, title in enumerate(["Order", "Customer"]):
    column, text = Gtk.TreeViewColumn(title), Gtk.CellRendererText()
    if index and sys.argv[2:]:
        column.pack_start(Gtk.CellRendererPixbuf(icon_name="folder"), False)
    column.pack_start(text, True)
    column.add_attribute(text, "text", index)
    view.append_column(column)
view.connect("row-activated", lambda _, row, __: Path("clicked.txt").write_text(store[row][0]))
area = Gtk.ScrolledWindow(child=view)
Gtk.Window(title="Orders", child=area, default_width=400, default_height=500).show_all()
GLib.MainLoop().run()
