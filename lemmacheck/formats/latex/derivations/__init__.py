"""From a paper's formulas to claims. Nothing here is trusted, and nothing here gives a verdict.

passages > context (declarations, rules) > links > readings (resolving, rewriting, unknowns, shapes) > screening
(sampling, suspicions, mending, edits) > encoding > proposals.
Floats choose which claims are worth checking; `run.scanning` has them checked.
"""
