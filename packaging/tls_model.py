"""A model behind HTTPS on loopback, which answers "reached". It takes a PEM file, and prints its port."""

import json
import ssl
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

REPLY = {"choices": [{"delta": {"content": "reached"}, "finish_reason": "stop"}]}


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        body = f"data: {json.dumps(REPLY)}\n\ndata: [DONE]\n\n".encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(sys.argv[1])
server = HTTPServer(("127.0.0.1", 0), Model)
server.socket = context.wrap_socket(server.socket, server_side=True)
print(server.server_port, flush=True)
server.serve_forever()
