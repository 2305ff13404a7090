"""Files, locks, processes and text: what every layer needs, and nothing about the product."""
