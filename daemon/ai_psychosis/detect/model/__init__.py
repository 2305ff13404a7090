"""Detection by meaning. `release`, `scorer` and `windows` do without the `model` extra."""
