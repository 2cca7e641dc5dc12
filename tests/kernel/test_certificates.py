"""Replay accepts a certificate only for the statement and the verdict that its steps establish."""

import copy
import json
from contextlib import suppress
from pathlib import Path

import pytest
from core_tools import problem, statement
from reference import Generator, seeds

from lemmacheck.checkers.certifying import Lemma, certify, recorded
from lemmacheck.checkers.kernel import Rejected, library, records, rules
from lemmacheck.checkers.kernel.replay import obligation, replay, replay_fact
from lemmacheck.checkers.verifying import verify
from lemmacheck.claims.core.terms import FALSE, TRUE

#: Certificates of format 1. They are never written anew: every later version must go on verifying them.
STORED = {
    path.stem: json.loads(path.read_text()) for path in sorted((Path(__file__).parent / "certificates").glob("*.json"))
}
#: For each, a change of its statement that makes its verdict wrong.
FALSIFIED = {
    "certified": ("2 * x * y", "3 * x * y"),
    "solver": ("x^3 > 1", "x^3 > 2"),
    "quantified": ("f(t) > 1", "f(t) > -1"),
    "conditional": ("f(2) > 0", "f(2) > 6"),
    "refuted": ("x^2 >= x", "x^2 <= x"),
    "ill_defined": ("x >= 0", "x > 0"),
    "vacuous": ("x < 0", "x < 2"),
}


def changed(name, **fields):
    return STORED[name] | fields


def falsified(name):
    old, new = FALSIFIED[name]
    assert old in STORED[name]["statement"]
    return changed(name, statement=STORED[name]["statement"].replace(old, new))


def forged(text, verdict, theorem, **fields):
    header = {"format": 1, "claim": "c", "verdict": verdict, "statement": problem(text).text, "lemmas": []}
    return header | recorded(theorem) | fields


@pytest.mark.parametrize("name", FALSIFIED)
def test_a_stored_certificate_verifies(name):
    judgement = verify(STORED[name])
    assert judgement.verdict == STORED[name]["verdict"]
    assert judgement.assurance == ("solver" if name == "solver" else "certified")
    assert judgement.assumes == (("positive",) if name == "conditional" else ())


@pytest.mark.parametrize("name", FALSIFIED)
def test_writing_what_was_read_changes_nothing(name):
    *_, theorem = records.read(STORED[name])
    *_, again = records.read(written := json.loads(json.dumps(recorded(theorem))))
    assert again.formula is theorem.formula
    assert recorded(again) == written


@pytest.mark.parametrize("name", FALSIFIED)
def test_another_statement_is_rejected(name):
    with pytest.raises(Rejected):
        verify(falsified(name))


@pytest.mark.parametrize("name", FALSIFIED)
def test_another_verdict_is_rejected(name):
    # A vacuous claim is also true.
    right = {STORED[name]["verdict"], *["proved"] * (name == "vacuous")}
    for verdict in {"proved", "conditional", "refuted", "ill-defined", "vacuous", "open", "", None} - right:
        with pytest.raises(Rejected):
            verify(changed(name, verdict=verdict))


OPEN_FALSEHOOD = [{"statement": "claim other\nshow false\n"}]
FALSE_BY_PREMISE, NOTHING = rules.premise(FALSE), rules.evaluation(TRUE)
WRONG = {
    "no object": [],
    "no format": {},
    "a later format": changed("certified", format=2),
    "another name": changed("certified", claim="other"),
    "no steps": changed("certified", steps=[]),
    "an unknown rule": changed("certified", steps=[["trust_me", {"term": 0}]]),
    "a step that rests on itself": changed("certified", steps=[["tautology", {"term": 0}, [{"step": 0}]]]),
    "a second claim": changed("certified", statement=STORED["certified"]["statement"] + "claim d\nshow false"),
    "a witness at which the claim holds": changed("refuted", witness={"x": "2"}),
    "a witness outside the domain": changed("refuted", statement="claim refuted\ngiven x in int\nshow x^2 >= x"),
    "a witness without a value": forged("given x in real; show false", "refuted", NOTHING, witness={"x": "1/0"}),
    "a witness of the wrong type": changed("refuted", witness={"x": "[1/2]"}),
    "a witness of another name": changed("refuted", witness={"x": "1/2", "y": "1"}),
    "no witness in an empty domain": forged("given x in (0, 0); show false", "refuted", NOTHING),
    "a refutation where there is no value": forged("show 1/0 = 1", "refuted", NOTHING),
    "a proof where there is no value": forged("show 1/0 = 1/0", "proved", NOTHING),
    "a contradiction where there is no value": forged("assume 1/0 = 1; show false", "vacuous", NOTHING),
    "no value behind a false assumption": forged("assume false; show 1/0 = 1", "ill-defined", NOTHING, stage=1),
    "a stage that has a value": changed("ill_defined", stage=0),
    "a stage counted from the end": changed("ill_defined", stage=-1),
    "a claim in prose": forged("given x in real", "proved", NOTHING),
    "a term that the core cannot say": forged("show 0 * sum(k for k in int) = 0", "proved", NOTHING),
    "a premise that is no lemma": forged("show false", "proved", FALSE_BY_PREMISE),
    "a premise without its lemma": changed("conditional", lemmas=[]),
    "a lemma that rests on itself": forged(
        "show false", "proved", FALSE_BY_PREMISE, lemmas=[OPEN_FALSEHOOD[0] | recorded(FALSE_BY_PREMISE)]
    ),
    "a lemma with another's proof": forged(
        "show false", "proved", FALSE_BY_PREMISE, lemmas=[OPEN_FALSEHOOD[0] | recorded(NOTHING)]
    ),
    "an open claim hidden behind a lemma": forged(
        "show false",
        "proved",
        FALSE_BY_PREMISE,
        lemmas=[*OPEN_FALSEHOOD, OPEN_FALSEHOOD[0] | recorded(FALSE_BY_PREMISE)],
    ),
    **{
        f"{verdict} from an open claim": forged("show true", verdict, FALSE_BY_PREMISE, lemmas=OPEN_FALSEHOOD, stage=0)
        for verdict in ("proved", "refuted", "ill-defined", "vacuous")
    },
    "a step that z3 does not confirm": forged("show false", "proved", rules.solver(FALSE, [])),
}


@pytest.mark.parametrize("certificate", WRONG.values(), ids=WRONG)
def test_rejected(certificate):
    with pytest.raises(Rejected):
        verify(certificate)


@pytest.mark.parametrize(
    "table",
    [
        [["num", "1/0"]],
        [["num", "1e5"]],
        [["num", 1]],
        [["var", "x", "complex"]],
        [["abs", None, 0]],
        [["num", "1"], ["abs", None, -1]],
        [["bound", 0, "int"], ["lam", "real", 0]],
        [["bound", 0, "int"], ["bound", 0, "real"], ["add", None, 0, 1]],
        [["bound", 1, "int"], ["lam", "int", 0], ["lam", "real", 1]],
    ],
)
def test_a_badly_formed_term_is_rejected(table):
    with pytest.raises(Rejected):
        verify(
            forged(
                "show true",
                "proved",
                NOTHING,
                terms=[*table, ["and", None]],
                steps=[["evaluation", {"term": len(table)}]],
            )
        )


def test_a_certified_proof_needs_no_oracle_and_a_solver_step_does():
    assert replay(STORED["certified"], lambda _: False).verdict == "proved"
    with pytest.raises(Rejected, match="z3"):
        replay(STORED["solver"], lambda _: False)


def test_debts_pass_through_lemmas():
    text = "given x in real; assume x > 1; show x^3 > 1"
    lemma = Lemma(problem(text), statement(text).as_lemma, STORED["solver"])
    judgement = certify(problem(text), "proved", rules.premise(lemma.formula), lemmas=[lemma]).judgement
    assert (judgement.verdict, judgement.assurance) == ("proved", "solver")


def test_an_axiom_is_listed():
    axiom = next(filter(library.is_axiom, library.problems()))
    proof = rules.tautology(TRUE, [rules.fact(axiom)])
    assert certify(problem("show true"), "proved", proof).judgement.axioms == (axiom,)


@pytest.mark.parametrize("fields", [{}, {"statement": "claim"}, {"terms": [["abs", None]]}])
def test_a_lemma_of_the_library_needs_its_own_certificate(monkeypatch, fields):
    monkeypatch.setattr(library, "certificate", lambda _: changed("certified", **fields))
    with pytest.raises(Rejected):
        replay_fact(next(name for name in library.problems() if not library.is_axiom(name)), lambda _: True, ())


def test_two_lemmas_of_the_library_cannot_prove_each_other(monkeypatch):
    first, second, *_ = (name for name in library.problems() if not library.is_axiom(name))
    proofs = {
        name: forged("show true", "proved", rules.fact(other)) for name, other in ((first, second), (second, first))
    }
    monkeypatch.setattr(library, "certificate", proofs.get)
    with pytest.raises(Rejected, match="rests on itself"):
        replay_fact(first, lambda _: True, ())


def test_a_later_conclusion_cannot_spoil_a_refutation():
    assert obligation(problem("show false; show 1/0 = 1"), "refuted", {}, None) is TRUE


@pytest.mark.parametrize(
    ("given", "fixed", "moving", "resting"),
    [
        ("S in subsets(real)", "(if 5 in S then 1 else 0)", "{y in real: y >= n}", "{y in real: y >= 1}"),
        ("S in subsets(real)", "(if 5 in S then 1 else 0)", "{y + m for y in nat}", "{y + 2 for y in nat}"),
        (
            "S in real -> real",
            "S(5)",
            "x => if x in above then 1 else 0",
            "x => if x in {y in real: y >= 1} then 1 else 0",
        ),
        (
            "S in laws(real)",
            "prob(x > 2 for x ~ S)",
            "law(n * x for x ~ uniform(0, 1))",
            "law(x for x ~ uniform(0, 1))",
        ),
    ],
)
def test_a_witness_stays_where_it_is_while_a_limit_moves(given, fixed, moving, resting):
    lets = "let m = n + 1; let above = {y in real: y >= n}"
    claim = problem(f"given n in size; {lets}; given {given}; let c = {fixed}; show {fixed} -> c as n -> inf")
    first, second = (obligation(claim, "refuted", {"n": "1", "S": value}, None) for value in (moving, resting))
    assert first is second


@pytest.mark.parametrize("test", ["[t, t] = 0", "[t, t] > 0"])
def test_a_witness_has_no_say_in_whether_a_call_goes_entry_by_entry(test):
    start = "given f in real -> real; let g = x => if x > 0 then f(1) else 0; assume f(1) = 1"
    true, false = (f"{start}; show max(g([1, -1])) = {value}" for value in (1, 0))
    assert verify(forged(false, "refuted", NOTHING, witness={"f": "t => 1"})).verdict == "refuted"
    with pytest.raises(Rejected, match="how a call is read"):
        verify(forged(true, "refuted", NOTHING, witness={"f": f"t => if {test} then 1 else 1"}))


JUNK = [None, True, -1, 0, 1, 2, 1.5, 10**6, "", "x", "1/2", "int", "le", "premise", "solver", [], {}, [[]], [0]]


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


def damaged(certificate, pick):
    result = copy.deepcopy(certificate)
    for _ in range(pick([1, 1, 2])):
        spots = list(places(result))
        (node, key), (donor, its_key) = pick(pick([spots, [(result, key) for key in result]])), pick(spots)
        if pick([True, False, False, False, False]):
            del node[key]
        else:
            node[key] = copy.deepcopy(pick([pick(JUNK), donor[its_key]]))
    return result


@pytest.mark.parametrize("name", FALSIFIED)
def test_damage_is_rejected_or_harmless(name):
    for seed in seeds(100):
        pick = Generator(seed).pick
        with suppress(Rejected):
            assert verify(damaged(STORED[name], pick)).verdict == STORED[name]["verdict"], seed
        with pytest.raises(Rejected):
            verify(damaged(falsified(name), pick))
