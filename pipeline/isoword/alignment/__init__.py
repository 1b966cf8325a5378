"""When each phone of a known word was said."""
