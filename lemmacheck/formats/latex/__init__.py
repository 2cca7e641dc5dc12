"""Reads a paper's LaTeX, for `import` and `scan`. Nothing here is trusted.

folders > expanding > outline give the text and its statements; `maths` parses its formulas, and `derivations` reads
them in their context. TeX is never run. The scanner is our own because a LaTeX parser needs balanced input, which a
paper is only after its macros are expanded.
"""
