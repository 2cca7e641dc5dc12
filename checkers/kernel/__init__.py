"""The judge of every verdict. With `claims`, this is all the code that has to be right.

A theorem is a formula that holds for all values of its variables. There are no contexts: a result under hypotheses is
an implication. Provers make theorems with the functions of `rules`, which record their calls; the record is the
certificate, and `replay` runs it again against the statement as written.
"""

from lemmacheck.checkers.kernel.theorem import Rejected, Theorem

__all__ = ["Rejected", "Theorem"]
