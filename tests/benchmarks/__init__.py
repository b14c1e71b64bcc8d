"""Timings beside peers. `make bench` runs them; they are not tests."""
