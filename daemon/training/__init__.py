"""Trains the model's adapter. It is not part of the package: see `make train`."""
