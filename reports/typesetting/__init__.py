"""Syntax trees as mathematics. `notation` decides how a term is written, in boxes; each format only spells them."""
