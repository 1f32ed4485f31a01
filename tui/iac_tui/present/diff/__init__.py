"""The difference between two values, as rows. It needs no schema."""
