"""One module for each family of commands. Each command takes an `Invocation`."""
