"""The main screen, a view for each of its tabs, and the dialogs."""
