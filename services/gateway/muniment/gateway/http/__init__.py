"""The port: MCP endpoints, health and the web app."""
