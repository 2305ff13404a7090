"""Interaction Awareness for Claude Code. Empty on purpose: every hook imports this."""
