"""The commands of ai-psychosisd. They read arguments and print; the work is done elsewhere."""
