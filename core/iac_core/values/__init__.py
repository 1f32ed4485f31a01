"""Types and values, with unknowns and marks, and the conversions between them."""
