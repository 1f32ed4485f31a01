"""HCL in both syntaxes: parsing and the evaluation of expressions. Knows no block by name."""
