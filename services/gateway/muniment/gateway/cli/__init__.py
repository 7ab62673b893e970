"""The command line. It starts fast, so nothing here imports the engine or a heavy library at the top."""
