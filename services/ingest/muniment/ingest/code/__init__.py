"""Code in, edges out: `outliner` reads one file, and `linker` resolves its sites against all the others."""
