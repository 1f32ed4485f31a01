"""Implements a DEFLATE encoder (RFC 1951) that makes the choices of Go's default level.

The format leaves an encoder free to choose its matches, its blocks and its codes. OpenTofu stores
the bytes of `base64gzip` in the state, so they must be the same here, and zlib's are not.
"""
