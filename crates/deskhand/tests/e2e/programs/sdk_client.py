"""Makes calls with the official Python client, and accepts each question.

Usage: sdk_client.py MODE DESKHAND CALLS_AS_JSON
"""

import asyncio
import json
import os
import sys
from typing import Any

from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult


async def accept(context: Any, params: Any) -> ElicitResult:
    print(f"asked: {params.message}")
    return ElicitResult(action="accept", content={})


async def report(progress: float, total: float | None, message: str | None) -> None:
    print(f"progress: {message}")


async def main(mode: str, deskhand: str, calls: str) -> None:
    server = StdioServerParameters(command=deskhand, args=["mcp", "serve"], env=dict(os.environ))
    async with Client(server, mode=mode, elicitation_callback=accept) as client:
        print(f"revision: {client.protocol_version}")
        for name, arguments in json.loads(calls):
            result = await client.call_tool(name, arguments, progress_callback=report)
            print([block.type for block in result.content], "failed" if result.is_error else "worked")


asyncio.run(main(*sys.argv[1:]))
