"""Plants one fault at a time in a forked copy of the product, and prints how the harness first notices it."""

import json

from fuzzing import campaign, generating
from lemmacheck.checkers.kernel import inequalities, normal, replay, rules
from lemmacheck.claims.core.terms import FALSE, TRUE
from lemmacheck.claims.lowering import expressions
from lemmacheck.claims.lowering.context import Context
from lemmacheck.claims.smtlib import script
from lemmacheck.formats.latex.maths import parsing

_CASES = 3000
#: The target that should find it, and the function that is replaced.
FAULTS = {
    "every operation has a value": ("claims", Context, "require", lambda *_: None),
    "or is read as and": ("claims", expressions, "or_", expressions.and_),
    "the normal form ignores variables": (
        "claims",
        normal,
        "_nonnegative",
        lambda p: TRUE if p.constant >= 0 else FALSE,
    ),
    "replay ignores the statement": ("claims", replay, "obligation", lambda *_: TRUE),
    "every box is accepted": ("certificates", inequalities, "holds_on", lambda *_: True),
    "every tautology is accepted": ("certificates", rules, "contradictory", lambda _: True),
    "a reader crashes": ("readers", script, "_unsupported", lambda head: KeyError(head.text)),
    "LaTeX's minus is read as plus": ("chains", parsing, "neg", lambda term: term),
}


def first_sign(target, module, name, replacement):
    rows = campaign.results(target, "faults", range(_CASES), prepare=lambda: setattr(module, name, replacement))
    return next(([row["number"], row["bugs"][0]["kind"]] for row in rows if row["bugs"]), None)


if __name__ == "__main__":
    campaign.warm_up()
    generating.keep_only(["scalars"])  # They are the quickest.
    print(json.dumps({fault: first_sign(*change) for fault, change in FAULTS.items()}))
