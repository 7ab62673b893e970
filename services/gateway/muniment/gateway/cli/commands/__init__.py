"""Each module lists its commands in `COMMANDS`."""
