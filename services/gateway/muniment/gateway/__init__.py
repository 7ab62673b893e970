"""The doors (MCP, web, command line) and the life of the engine behind them."""
