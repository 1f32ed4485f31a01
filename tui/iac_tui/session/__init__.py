"""This package drives the engine for the app, and keeps its reports in models that screens read.

It owns the order of init, plan, review and apply, and what the user has chosen on the way. It
leaves drawing and keys to `screens` and `widgets`, and the wording of plans to `present`.
"""
