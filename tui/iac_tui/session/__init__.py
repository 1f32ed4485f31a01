"""Drives the engine, and keeps what it has said in models that the screens only read."""
