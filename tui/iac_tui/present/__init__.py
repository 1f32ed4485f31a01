"""Pure functions from the engine's data to styled lines, for the screen and for plain output."""
