"""One module for each output format. None of them knows what kind of result it prints."""
