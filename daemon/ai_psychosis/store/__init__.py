"""The data folder. docs/data-format.md describes what is in it."""
