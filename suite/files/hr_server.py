"""An MCP server that knows a company's departments."""

from mcp.server import MCPServer

DEPARTMENTS = {"华东销售部": "D-2207", "华东售后部": "D-2270", "华南销售部": "D-2301", "财务部": "D-1004"}
server = MCPServer("hr")


@server.tool()
def find_departments(name: str) -> dict[str, str]:
    """The id of each department whose name holds this text."""
    return {own: number for own, number in DEPARTMENTS.items() if name in own}


server.run()
