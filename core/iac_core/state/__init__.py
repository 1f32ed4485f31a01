"""State in format 4: the model, its file form, and edits to it. Stores nothing."""
