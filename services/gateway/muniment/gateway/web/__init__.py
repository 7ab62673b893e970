"""The web app: its static files, signing in, and one route to the registry's operations."""
