"""Where state is kept: backends, their locks, encryption, and the journal of an apply."""
