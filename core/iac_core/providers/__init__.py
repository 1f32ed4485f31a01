"""What the engine asks of a provider, and the providers that are built in."""
