"""The names of things: modules, resources, providers, and references to them."""
