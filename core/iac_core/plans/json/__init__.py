"""Plans, states and configurations in the JSON of `show -json`."""
