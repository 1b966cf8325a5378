"""Audio that goes on: reading it in blocks, cutting it at pauses, and matching the cuts to prompts."""
