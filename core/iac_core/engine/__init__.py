"""The public face of the engine: the screen, the command line and the tests all use this."""
