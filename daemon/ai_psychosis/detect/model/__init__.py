"""Detection by meaning. Only `network` and `join` need the packages of the `model` extra."""
