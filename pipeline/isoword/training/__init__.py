"""Training: maximum likelihood, state tying, objectives and updates."""
