"""LaTeX maths, read without its context: tokens > brackets > chains > parsing > terms.

Where the notation has two meanings, a term holds both. What cannot be read becomes an opaque part of its term.
"""
