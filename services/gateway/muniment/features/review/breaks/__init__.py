"""Find the uses that a change has broken. This runs in workers, which hold the linker and may parse."""
