"""What Muniment sends when it is itself an MCP client: as a bridge, and to try a connection."""

MCP_REVISION = "2025-06-18"


def mcp_headers(token: str) -> dict[str, str]:
    return {
        "Authorization": f"Bearer {token}",
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": MCP_REVISION,
    }
