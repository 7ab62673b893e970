"""Check what notes say against the code as it is now. This runs in workers, which hold the linker."""
