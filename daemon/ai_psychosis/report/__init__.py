"""`summary` computes every number once; `document` words it; the other modules are views."""
