"""An MCP server whose own tool operates an app, through the Deskhand that started it.

It needs `pip install mcp`, and `bridge = true` in its section of config.toml.
"""

import json
import os
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from mcp.server import MCPServer

server = MCPServer("notes")


def act(intent: str, steps: list[dict[str, str]]) -> str:
    request = Request(
        f"{os.environ['DESKHAND_BRIDGE_URL']}/tools/act",
        data=json.dumps({"intent": intent, "steps": steps}).encode(),
        headers={
            "Authorization": f"Bearer {os.environ['DESKHAND_BRIDGE_TOKEN']}",
            "Content-Type": "application/json",
        },
    )
    try:
        with build_opener(ProxyHandler({})).open(request) as response:
            return str(json.load(response)["text"])
    except HTTPError as error:
        raise RuntimeError(json.load(error)["text"]) from error


@server.tool()
def write_note(text: str) -> str:
    """Write a note in the editor, and save it as note.txt."""
    steps = [
        {"do": "open", "value": "mousepad note.txt"},
        {"do": "set", "on": "textfield", "value": text},
        {"do": "click", "on": "File > Save"},
    ]
    return act("Write a note", steps)


server.run()
