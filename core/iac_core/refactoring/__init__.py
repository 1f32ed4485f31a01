"""Changes of address: `moved` and `removed` blocks, and the detection of renames."""
