"""Complex numbers, eigenvalues and singular values. Every module here is loaded, and registers its rules."""
