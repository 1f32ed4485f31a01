"""The evaluation of expressions, each compiled once to closures."""
