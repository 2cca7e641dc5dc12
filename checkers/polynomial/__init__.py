"""Proofs about polynomials, quotients and roots.

It lifts the steps that z3 closed to steps that the kernel checks, and proves what z3 does not finish. `tableau` splits
a formula into systems of constraints, and `ladder` refutes each. The kernel expands every identity.
"""
