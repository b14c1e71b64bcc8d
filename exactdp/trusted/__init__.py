"""The step from a stored model and a question to the kernel's input, and from its output back to names and fractions.

Nothing proves this package, so it is short, and what it hands out can't be altered. For an optimum, read these in turn:

    flat         a model by numbers, and the kernel's form of it
    questions    a question about that model, as the kernel's ``Problem``
    answers      the kernel's check, and the figures of what it accepts
    naming       from numbers back to names
    conversion   the gate for exact numbers, and the way back to ``Fraction``
    changes      the models that stand in for the user's, as for a given policy

Each other file serves one more kind of result, and none of them bears on an optimum.
"""
