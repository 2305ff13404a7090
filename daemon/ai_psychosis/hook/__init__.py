"""What runs in a hook's own process. Every hook imports this, so it loads nothing."""
