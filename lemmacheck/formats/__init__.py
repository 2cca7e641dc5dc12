"""Files and other notations: LaTeX, SymPy, and writing safely."""
