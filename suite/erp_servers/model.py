"""A model that makes given calls, one in each turn."""

import json
from dataclasses import dataclass
from typing import Any

from .mock import Request

Call = tuple[str, dict[str, Any]]


@dataclass
class Model:
    calls: list[Call]
    # The result of the latest call.
    told: str = ""

    def answer(self, request: Request) -> str:
        results = [message["content"] for message in request.body["messages"] if message["role"] == "tool"]
        self.told = results[-1] if results else ""
        if len(results) == len(self.calls):
            return stream({"content": "Done."}, "stop")
        name, arguments = self.calls[len(results)]
        # A server with large schemas is reached through `tool_call`.
        if all(tool["function"]["name"] != name for tool in request.body["tools"]):
            name, arguments = "tool_call", {"name": name, "arguments": arguments}
        function = {"name": name, "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": f"call{len(results)}", "function": function}
        return stream({"tool_calls": [call]}, "tool_calls")


def stream(delta: dict[str, Any], reason: str) -> str:
    chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]}
    return f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"
