"""Isolated-word speech recognition with Gaussian-mixture HMMs."""
