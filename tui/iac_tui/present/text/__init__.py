"""Styled lines of text, and fitting them to a width."""
