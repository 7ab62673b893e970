"""The one process that owns a home. Every command is its client, over an owner-only socket."""
