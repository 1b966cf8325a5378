"""Features: MFCCs, their store, and what a model makes of them."""
