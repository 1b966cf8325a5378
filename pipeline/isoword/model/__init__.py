"""Models: the pool of states, word chains, compiled kernels and the file format."""
