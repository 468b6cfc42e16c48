"""The same server in either generation of the Python SDK."""

try:
    from mcp.server.mcpserver import Context, MCPServer as Server
except ImportError:
    from mcp.server.fastmcp import Context, FastMCP as Server

server = Server("notes", instructions="Adds numbers.")


@server.tool()
async def add(a: int, b: int, context: Context) -> int:
    """Adds two numbers."""
    await context.report_progress(1, 2)
    return a + b


@server.prompt()
def greet(name: str) -> str:
    """Greets someone."""
    return f"Hello, {name}"


server.run()
