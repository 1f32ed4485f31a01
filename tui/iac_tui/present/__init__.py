"""This package turns the engine's data into styled lines, for the screen and for plain output.

It owns wording, layout and the redaction of diffs. It starts no run and touches no file, and it
leaves colours and drawing to `widgets` and `cli`.
"""
