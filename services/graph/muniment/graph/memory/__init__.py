"""The storage of approved memory: its log, the key of each event, its guards and its audit trail."""
