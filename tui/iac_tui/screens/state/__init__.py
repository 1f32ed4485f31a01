"""This package owns the State tab. It leaves reading and editing the state to `session`."""
