"""Core terms, in which every claim is finally said."""
