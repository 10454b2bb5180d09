"""A table of orders in Qt. Its argument is the number of rows. The order that is clicked is written to `clicked.txt`."""

import sys
from pathlib import Path

from PyQt5.QtWidgets import QApplication, QMainWindow, QTableWidget, QTableWidgetItem

app, count = QApplication(["orders"]), int(sys.argv[1])
table, window = QTableWidget(count, 2), QMainWindow(windowTitle="Orders")
table.setHorizontalHeaderLabels(["Order", "Customer"])
for number in range(1, count + 1):
    table.setItem(number - 1, 0, QTableWidgetItem(f"Order {number}"))
    table.setItem(number - 1, 1, QTableWidgetItem(f"Customer {number % (count // 2)}"))
# The row headers are this wide for five digits.
table.verticalHeader().setMinimumWidth(48)
table.cellClicked.connect(lambda row, _: Path("clicked.txt").write_text(table.item(row, 0).text()))
window.setCentralWidget(table)
window.resize(400, 500)
window.show()
app.exec_()
