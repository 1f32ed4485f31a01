"""The State tab."""
