"""Attacks the axioms, and shows by planted slips that the attack would notice a misstated one."""
