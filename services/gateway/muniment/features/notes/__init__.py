"""How notes hang together: backlinks, neighbours, paths and the map of a vault."""
