"""The rules that relate one resource's prior state, configuration, plan and result.

All are pure functions over a schema and values. Calling providers is left to planning and applying.
"""
