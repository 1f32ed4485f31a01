"""The example that `iac-tui demo` opens. It needs no provider but those that are built in.

`applied` is applied first. Then the files in `edited` are laid over it, as a day's work might leave
them, so that the plan has one of every kind of change.
"""
