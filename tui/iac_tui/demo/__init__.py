"""This package holds the example that `iac-tui demo` opens. It needs only built-in providers.

`applied` is applied first. Then the files in `edited` are laid over it, as a day's work might leave
them, so that the plan has one of every kind of change.
"""
