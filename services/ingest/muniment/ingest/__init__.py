"""Files to signed actions: scan, watch, outline and link."""
