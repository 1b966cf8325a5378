"""One module for each command that users type."""
