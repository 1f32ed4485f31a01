"""The providers that run in this process and need no installing."""
