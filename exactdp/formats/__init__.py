"""One module for each outside form of a model. Those that need NumPy are imported only when used."""

from exactdp.formats.catalogue import Example, example, example_file, examples
from exactdp.formats.loading import load, model_text, save

__all__ = ["Example", "example", "example_file", "examples", "load", "model_text", "save"]
