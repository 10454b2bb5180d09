"""Serves shop.py on the port that is given, and reads it anew for each request."""

import runpy
import sqlite3
import sys
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()))
        with open("../access.log", "a") as log:
            print(self.command, self.path, self.headers["User-Agent"], file=log)
        with closing(sqlite3.connect("shop.db")) as database, database:
            try:
                status, page = 200, runpy.run_path("shop.py")["respond"](database, self.path, form)
            except Exception as error:
                database.execute("insert into errors values (?)", [f"{self.path}: {error!r}"])
                status, page = 500, "Internal error"
        self.send_response(status)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(page.encode())

    do_POST = do_GET


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
