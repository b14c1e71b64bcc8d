"""Exact linear algebra: the value of one policy, as fractions."""
