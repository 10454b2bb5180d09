"""A window of orders in Qt, with a toolbar, tabs and a table. It writes its rows to `rows.csv`, and what the user does
to `events.txt`. Its argument is the number of rows."""

from __future__ import annotations

import csv
import random
import sys
from collections.abc import Callable
from pathlib import Path

from PyQt5 import QtWidgets as widgets
from PyQt5.QtCore import QSize
from PyQt5.QtGui import QColor, QIcon, QPainter, QPen, QPixmap

HEADER = ["Code", "客户", "Qty", "Amount", "Action"]
CUSTOMERS = ["华东贸易", "北京云杉科技", "Baker & Sons", "李明"]
# The strokes of each icon, on a grid of 24.
ICONS = {
    "New order": [(12, 4, 12, 20), (4, 12, 20, 12)],
    "Export list (Ctrl+E)": [(3, 20, 8, 4), (8, 4, 13, 20), (13, 20, 21, 9), (3, 20, 21, 20), (15, 4, 21, 4)],
    "Delete all orders": [(4, 4, 20, 9), (20, 9, 4, 15), (4, 15, 20, 20), (12, 3, 12, 21), (4, 4, 4, 9)],
}


def noting(event: str) -> Callable[..., None]:
    def note(*_: object) -> None:
        with Path("events.txt").open("a", encoding="utf-8") as file:
            print(event, file=file)

    return note


def icon(strokes: list[tuple[int, int, int, int]]) -> QIcon:
    picture = QPixmap(24, 24)
    picture.fill(QColor(0, 0, 0, 0))
    painter = QPainter(picture)
    painter.setPen(QPen(QColor("#333"), 2))
    for stroke in strokes:
        painter.drawLine(*stroke)
    painter.end()
    return QIcon(picture)


def orders(count: int) -> widgets.QWidget:
    chance = random.Random(count)
    rows = [
        [
            f"K-{1000 + 7 * at}",
            chance.choice(CUSTOMERS),
            str(chance.randrange(1, 12)),
            f"{chance.uniform(-99, 9999):,.2f}",
        ]
        for at in range(count)
    ]
    with Path("rows.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([HEADER, *([*row, "Open"] for row in rows)])
    table = widgets.QTableWidget(count, len(HEADER))
    table.setHorizontalHeaderLabels(HEADER)
    table.setSelectionBehavior(table.SelectRows)
    for at, row in enumerate(rows):
        for column, text in enumerate(row):
            table.setItem(at, column, widgets.QTableWidgetItem(text))
        table.setCellWidget(at, len(row), widgets.QPushButton("Open", clicked=noting(f"open {row[0]}")))
    return table


def options() -> widgets.QWidget:
    page = widgets.QWidget()
    form = widgets.QFormLayout(page)
    currency = widgets.QComboBox()
    currency.addItems(["Euro", "Yuan"])
    form.addRow("Currency:", currency)
    form.addRow(widgets.QRadioButton("By post", checked=True))
    form.addRow(
        widgets.QLabel('Prices are net. <a href="#">Show the tax rules</a>', linkActivated=noting("rules"))
    )
    form.addRow(widgets.QLabel("Nothing is overdue today. Ask the office"))
    form.addRow(widgets.QPushButton("Archive", enabled=False))
    return page


app = widgets.QApplication(sys.argv)
window = widgets.QMainWindow(windowTitle="Sales desk")
toolbar = window.addToolBar("Main")
toolbar.setIconSize(QSize(24, 24))
for name, strokes in ICONS.items():
    toolbar.addAction(icon(strokes), name, noting(name))
tabs = widgets.QTabWidget()
tabs.addTab(orders(int(sys.argv[1])), "Orders")
tabs.addTab(options(), "Options")
window.setCentralWidget(tabs)
window.resize(640, 520)
window.show()
app.exec()
