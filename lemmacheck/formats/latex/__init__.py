"""`lemmacheck import`: from a paper's LaTeX to a claims file. Not trusted: all that it guesses is commented out.

folders > expanding > outline > dependencies, drafts (formulas) > writing. TeX is never run. The scanner is our own
because a LaTeX parser needs balanced input, which a paper is only after its macros are expanded.
"""
