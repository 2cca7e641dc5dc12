"""The way in. It finds the notions of analysis in a sequent, and imports the methods only if there are some."""

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.sequents import Prover, Sequent


def analyse(sequent: Sequent, budget: Budget, prover: Prover) -> Theorem | None:
    if sequent.goal.op not in ("measurable", "almost_all"):
        return None
    from lemmacheck.checkers.analysis import measure
    from lemmacheck.checkers.analysis.setting import Setting, Stuck

    method = measure.measurable if sequent.goal.op == "measurable" else measure.almost_all
    try:
        return sequent.by(method(Setting(sequent.hypotheses, budget, prover), sequent.goal)())
    except Stuck:
        return None
