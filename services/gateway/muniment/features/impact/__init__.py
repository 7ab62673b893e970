"""What a change to a symbol can reach, with the decisions and the history that bear on it."""
