"""Compares what Tryton stored, and what Deskhand wrote, with what was asked for. Each function yields the faults."""

import csv
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from typing import Any

from . import firm
from .orders import Order

SALES = """
    SELECT sale.reference, party.name, sale.sale_date, template.name, line.quantity, line.unit_price, sale.state
    FROM sale_sale AS sale
    JOIN party_party AS party ON party.id = sale.party
    LEFT JOIN sale_line AS line ON line.sale = sale.id
    LEFT JOIN product_product AS product ON product.id = line.product
    LEFT JOIN product_template AS template ON template.id = product.template
"""
PRODUCTS = """
    SELECT product.code, template.name, price.list_price, unit.name
    FROM product_template AS template
    JOIN product_uom AS unit ON unit.id = template.default_uom
    LEFT JOIN product_product AS product ON product.template = template.id
    LEFT JOIN product_list_price AS price ON price.template = template.id
"""


def query(database: Path, sql: str) -> list[tuple[Any, ...]]:
    """Runs a query. Tryton stores a decimal number as bytes."""
    with closing(sqlite3.connect(database, timeout=30)) as connection:
        return [
            tuple(Decimal(value.decode()) if isinstance(value, bytes) else value for value in row)
            for row in connection.execute(sql)
        ]


def read_csv(path: Path) -> list[dict[str, str]]:
    if not path.exists():
        return []
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def differences(wanted: Iterable[object], found: Iterable[object]) -> Iterator[str]:
    counts = Counter(found)
    counts.subtract(wanted)
    for record, surplus in counts.items():
        if surplus:
            yield f"{'Wrong or twice' if surplus > 0 else 'Missing'}: {record}"


def order_numbers(database: Path) -> dict[str, str]:
    return dict(query(database, "SELECT reference, number FROM sale_sale"))


def undone(results: list[dict[str, str]]) -> Iterator[str]:
    return (f"Row {line['row']} is {line['status']}." for line in results if line["status"] != "done")


def orders(database: Path, asked: list[Order], results: list[dict[str, str]]) -> Iterator[str]:
    numbers = order_numbers(database)
    noted = {line["Reference"]: line.get("number") or None for line in results}
    for order in asked:
        if (number := noted.get(order.reference)) != numbers.get(order.reference):
            yield f"The results give {order.reference} the number {number}, and Tryton does not."
    yield from differences(
        (
            (o.reference, o.customer, str(o.day), o.product, o.quantity, firm.PRICES[o.product], "quotation")
            for o in asked
        ),
        query(database, SALES),
    )
    names = [name for (name,) in query(database, "SELECT name FROM party_party")]
    customers = {order.customer for order in asked}
    yield from differences(customers | set(firm.PARTIES.values()), names)


def parties(exported: Path) -> Iterator[str]:
    """A name that a spreadsheet would run must have a leading apostrophe."""
    yield from differences(
        ((code, f"'{name}" if name[0] in "=+@" else name, "0.00") for code, name in firm.PARTIES.items()),
        ((row["Code"], row["Name"], row["Payable Today"]) for row in read_csv(exported)),
    )


def products(database: Path, folder: Path) -> Iterator[str]:
    prices = {row["Code"]: Decimal(row["Price"]) for row in read_csv(folder / "prices.csv")}
    added = [
        (row["Code"], row["Name"], prices[row["Code"]], "Unit") for row in read_csv(folder / "catalogue.csv")
    ]
    earlier = [(None, name, price, "Unit") for name, price in firm.PRICES.items()]
    yield from differences([*earlier, *added], query(database, PRODUCTS))
