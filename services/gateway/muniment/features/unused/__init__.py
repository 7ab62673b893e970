"""The code that nothing reaches, with the reason that each piece is believed dead."""
