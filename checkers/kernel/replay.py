"""From a certificate to a verdict. What must be proved is derived here, from the statement as written."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Final, Literal

from lemmacheck.checkers.kernel import library, records, rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.kernel.extensions import EXTENSION_OF
from lemmacheck.checkers.kernel.smt import Abstraction
from lemmacheck.checkers.kernel.theorem import Rejected, Theorem, need
from lemmacheck.claims.core.signature import IllSorted
from lemmacheck.claims.core.terms import Term, not_, or_
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import Statement, lower
from lemmacheck.claims.syntax import Problem, Verdict
from lemmacheck.claims.syntax.reading.statements import parse_expression, parse_problem
from lemmacheck.claims.theories.enclosed import only_files

FORMAT: Final = 1

#: Says whether z3 finds an SMT-LIB problem unsatisfiable.
Oracle = Callable[[str], bool]


@dataclass(frozen=True)
class Judgement:
    """All that a certificate establishes. `assumes` names the open claims, whose texts are `assumed_statements`."""

    name: str
    verdict: Verdict
    assurance: Literal["certified", "solver"]
    axioms: tuple[str, ...]
    assumes: tuple[str, ...]
    statement: str
    witness: Mapping[str, str]
    assumed_statements: tuple[str, ...]
    files: Mapping[str, bytes]
    #: Of the kernel, in the proof or in those of its lemmas and facts.
    extensions: tuple[str, ...]


@dataclass
class _Debts:
    """What a proof rests on, apart from the core's rules."""

    solver: bool = False
    axioms: set[str] = field(default_factory=set)
    extensions: set[str] = field(default_factory=set)
    #: Each open claim, by its text, with its name.
    assumes: dict[str, str] = field(default_factory=dict)

    def inherit(self, other: "_Debts") -> None:
        self.solver |= other.solver
        self.axioms |= other.axioms
        self.extensions |= other.extensions
        self.assumes |= other.assumes


@contextmanager
def _rejecting_damage() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        way_out = f" ({error.hint})" if error.hint else ""
        raise Rejected(f"the statement cannot be read: {error.message}{way_out}") from None
    except (IllSorted, TypeError, ValueError, LookupError, AttributeError, ArithmeticError, RecursionError) as error:
        raise Rejected(f"the certificate is damaged ({type(error).__name__}: {error})") from None


def replay(certificate: Any, oracle: Oracle) -> Judgement:
    """Raises Rejected unless the certificate establishes the verdict that it states."""
    need(isinstance(certificate, dict), "this is not a certificate")
    with _rejecting_damage(), only_files(certificate.get("files", {})) as enclosed:
        problem, verdict, debts = _replay(certificate, oracle, ())
    return Judgement(
        problem.claim.name,
        verdict,
        "solver" if debts.solver else "certified",
        axioms=tuple(sorted(debts.axioms)),
        assumes=tuple(sorted(set(debts.assumes.values()))),
        statement=problem.text,
        witness=dict(certificate.get("witness", {})) if verdict in ("refuted", "ill-defined") else {},
        assumed_statements=tuple(sorted(debts.assumes)),
        files=enclosed.read,
        extensions=tuple(sorted(debts.extensions)),
    )


def _replay(certificate: Any, oracle: Oracle, within: tuple[str, ...]) -> tuple[Problem, Verdict, _Debts]:
    need(isinstance(certificate, dict) and "format" in certificate, "this is not a certificate")
    need(certificate["format"] == FORMAT, f"format {certificate['format']} is unknown; a later release may read it")
    lemmas: dict[Term, _Debts] = {}
    for lemma in certificate["lemmas"]:
        problem = parse_problem(lemma["statement"])
        statement = _meaningful(lower(problem))
        if "steps" in lemma:
            lemmas[statement.as_lemma] = _run(lemma, statement.proved(), lemmas, oracle, within)
        else:
            lemmas.setdefault(statement.as_lemma, _Debts(assumes={problem.text: problem.claim.name}))

    problem, verdict = parse_problem(certificate["statement"]), certificate["verdict"]
    need(certificate["claim"] == problem.claim.name, "the certificate is named for another claim")
    goal = obligation(problem, verdict, certificate.get("witness", {}), certificate.get("stage"))
    debts = _run(certificate, goal, lemmas, oracle, within)
    need(bool(debts.assumes) == (verdict == "conditional"), "just a conditional verdict rests on open claims")
    return problem, verdict, debts


def _meaningful(statement: Statement) -> Statement:
    need(not statement.unsupported, f"the kernel does not know {', '.join(statement.unsupported)}")
    need(any(stage.role == "show" for stage in statement.stages), "the claim shows nothing")
    return statement


def obligation(problem: Problem, verdict: Verdict, witness: Mapping[str, str], stage: int | None) -> Term:
    """The formula that must be valid for the verdict to be right."""
    statement = lower(problem)
    if verdict in ("proved", "conditional", "vacuous"):
        return _meaningful(statement).vacuous() if verdict == "vacuous" else _meaningful(statement).proved()
    need(witness.keys() <= statement.givens.keys(), "the witness has a name that is not given")
    at_witness = _meaningful(lower(problem, {name: parse_expression(text) for name, text in witness.items()}))
    need(at_witness.lowering.readings.agree_with(statement.lowering.readings), "the witness changes how a call is read")
    if verdict == "refuted":
        return at_witness.refuted()
    if verdict == "ill-defined" and stage is not None and 0 <= stage < len(at_witness.stages):
        # A `let` may leave its conditions to the clauses that use it.
        last = len(at_witness.stages) if at_witness.stages[stage].role == "let" else stage + 1
        faults = {k: found for k in range(stage, last) if (found := decide(at_witness.stages[k].fault)) is not False}
        need(bool(faults), "no term is without a value there, except by a limit of the language")
        # The proof must also show the author at fault, unless evaluation does.
        return or_(
            *(at_witness.without_value(k) if shown else at_witness.ill_defined(k) for k, shown in faults.items())
        )
    raise Rejected("the certificate states no verdict")


def _run(proof: Any, goal: Term, lemmas: Mapping[Term, _Debts], oracle: Oracle, within: tuple[str, ...]) -> _Debts:
    debts, theorems = _Debts(), list(records.read(proof))
    need(bool(theorems), "the proof has no steps")
    rules.tautology(goal, theorems[-1:])
    for theorem in theorems:
        if theorem.rule == "solver":
            need(oracle(solver_problem(theorem)), "z3 does not confirm a step")
            debts.solver = True
        elif theorem.rule == "fact":
            debts.inherit(replay_fact(theorem.arguments[0], oracle, within))
        elif theorem.rule == "premise":
            need(theorem.formula in lemmas, "a premise is the statement of no earlier lemma")
            debts.inherit(lemmas[theorem.formula])
        elif theorem.rule in EXTENSION_OF:
            debts.extensions.add(EXTENSION_OF[theorem.rule])
    return debts


def solver_problem(step: Theorem) -> str:
    return Abstraction([not_(step.formula), *(premise.formula for premise in step.premises)]).problem


@cache
def facts_settled_by(oracle: Oracle) -> dict[str, _Debts]:
    return {}


def replay_fact(name: str, oracle: Oracle, within: tuple[str, ...]) -> _Debts:
    if library.is_axiom(name):
        return _Debts(axioms={name})
    if name not in (settled := facts_settled_by(oracle)):
        need(name not in within, f"the lemma {name} rests on itself")
        with _rejecting_damage():
            problem, verdict, debts = _replay(library.certificate(name), oracle, (*within, name))
        proves_it = verdict == "proved" and lower(problem).as_lemma is library.statement(name).as_lemma
        need(proves_it, f"the certificate of the lemma {name} does not prove it")
        settled[name] = debts
    return settled[name]
