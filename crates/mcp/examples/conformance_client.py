"""Plays a scenario of the official conformance suite with the built program's own commands.

Usage: conformance_client.py DESKHAND URL
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

SAMPLES = {"number": 1, "integer": 1, "string": "a", "boolean": True, "array": [], "object": {}}


def settings(url: str, context: dict[str, Any]) -> str:
    login: dict[str, str] = {key: context[key] for key in ("client_id", "client_secret") if key in context}
    login["client_metadata_url"] = "https://conformance-test.local/client-metadata.json"
    lines = "".join(f"oauth.{key} = {json.dumps(value)}\n" for key, value in login.items())
    return f"[[mcp.servers]]\nname = 'suite'\nurl = {json.dumps(url)}\n{lines}"


def sample(schema: dict[str, Any]) -> dict[str, Any]:
    fields = schema.get("properties", {})
    return {key: SAMPLES.get(fields[key].get("type")) for key in schema.get("required", [])}


def play(deskhand: str, url: str, home: Path) -> bool:
    context = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
    (home / "config.toml").write_text(settings(url, context))
    # The provider's page asks nothing, so following its redirect is the whole login.
    environment = os.environ | {"DESKHAND_HOME": str(home), "BROWSER": "curl -sLo /dev/null %s"}

    def mcp(*words: str) -> subprocess.CompletedProcess[str]:
        command = [deskhand, "mcp", *words]
        return subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=False)

    def listing() -> Any:
        return json.loads(mcp("list", "--json").stdout)[0]

    server = listing()
    if server.get("stage") == "login" and mcp("login", "suite").returncode == 0:
        server = listing()
    if os.environ["MCP_CONFORMANCE_SCENARIO"] == "auth/authorization-server-migration":
        mcp("call", "suite", "test-tool")
    if server["state"] != "ready":
        print(server, file=sys.stderr)
        return False
    every = [{"name": tool["name"], "arguments": sample(tool["inputSchema"])} for tool in server["tools"]]
    for call in context.get("toolCalls", every):
        mcp("call", "--yes", "suite", "--", call["name"], json.dumps(call["arguments"]))
    for resource in server["resources"]:
        mcp("call", "--resource", "suite", resource["uri"])
    for prompt in server["prompts"]:
        mcp("call", "--prompt", "suite", prompt["name"])
    return True


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if play(sys.argv[1], sys.argv[2], Path(folder)) else 1)
