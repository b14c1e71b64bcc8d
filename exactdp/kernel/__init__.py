"""The proved code: Bellman operators, model validity and one certificate checker per criterion.

``proofs/translate.py`` turns these modules into Lean, so they keep to a small, pure subset of Python.
Nothing here divides: a quotient leaves as a ``Ratio``.
"""
