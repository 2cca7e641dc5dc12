"""The general prover: logic, instances of facts, sums and induction, with z3 at the leaves."""
