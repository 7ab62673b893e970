"""From definitions and sites to edges. Nothing here knows syntax, local scopes or any one language."""
