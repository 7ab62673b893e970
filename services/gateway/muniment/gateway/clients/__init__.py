"""Setting up the MCP clients on this machine, and finding out why one does not work."""
