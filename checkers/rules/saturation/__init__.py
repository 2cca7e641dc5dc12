"""Saturation: z3 refutes the denied goal, fed with the instances of facts that its models break."""
