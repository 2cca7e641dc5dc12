"""What `scan` found: one model, and its formats."""
