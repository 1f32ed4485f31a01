"""The one place that decides what is a secret, and finds it again in text."""
