"""One module for each kind of picture, with a function ``draw(thing, ax)``. Floats begin here, and go no further."""
