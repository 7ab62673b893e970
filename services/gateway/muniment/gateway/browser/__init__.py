"""The person's browser: signing it in, the board tabs that it has open, and where their cards lie."""
