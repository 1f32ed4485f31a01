"""The three reports of `test`: plain, JSON and live."""
