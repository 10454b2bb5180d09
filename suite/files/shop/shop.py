import html
import json
from sqlite3 import Connection

LOGIN = """<title>Sign in</title><form method=post action=/login>
<label>User <input name=user></label> <label>Password <input name=password type=password></label>
<button>Sign in</button></form>"""


def revenue(orders: list[tuple[float, str]], rates: dict[str, float]) -> float:
    return sum(amount * rates[currency] for amount, currency in orders)


def respond(database: Connection, path: str, form: dict[str, str]) -> str:
    if path == "/revenue":
        orders = database.execute("select amount, currency from orders").fetchall()
        return json.dumps({"usd": revenue(orders, dict(database.execute("select * from rates")))})
    if form == {"user": "ops", "password": "tide-42"}:
        errors = "".join(f"<li>{html.escape(text)}" for (text,) in database.execute("select * from errors"))
        return f"<title>Admin</title><h1>Recent errors</h1><ul>{errors}</ul>"
    return LOGIN + ("<p role=alert>ERR_AUTH_401" if form else "")
