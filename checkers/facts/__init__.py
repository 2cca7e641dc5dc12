"""Mathematics as data: axioms, and lemmas proved from them."""
