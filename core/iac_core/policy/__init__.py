"""Owns running a policy command on a plan's JSON, and reading its findings.

Which commands a root has is left to `repository`, and refusing an apply to `operations`.
"""
