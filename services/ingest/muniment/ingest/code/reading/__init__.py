"""From a syntax tree to definitions and sites. Nothing here knows of other files, or of any one language."""
