"""Each module holds one family of commands. A command takes an `Invocation`, and returns a code."""
