"""The runtime: the event loop, provider processes and locks that operations run on."""
