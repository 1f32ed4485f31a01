"""This package owns stored states: the backends, their locks, migration and an apply's records.

Each type of backend has a folder, and a row in `backend_types`. Nothing else tells them apart.
"""
