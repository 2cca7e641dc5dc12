"""Compact sets in any dimension, instantiation by name, and what the proof of universality rests on."""

from importlib.resources import files

import pytest

from lemmacheck.checkers.budget import Budget
from lemmacheck.checkers.kernel import analysis
from lemmacheck.claims.core.signature import SEQUENCE
from lemmacheck.claims.core.terms import TRUE, ZERO, floor, function, ite, le, make, num, var
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.reading import parse_problem, read_file
from lemmacheck.run.library import usable_facts
from lemmacheck.workers import decision
from lemmacheck.workers.jobs import Premise

ON_K = "given d in size, K in subsets(real^d), f in K -> real^d, eps in (0, inf)"

#: What a true claim and a false one share, and where each goes on.
CASES = {
    "a closed set": ("let K = {x in real: abs(x)", "= 1}\nshow K is compact", "< 1}\nshow K is compact"),
    "a bounded set": ("let K = {x in real: 0 <= x", "<= 2}\nshow K is compact", "}\nshow K is compact"),
    "a formula": (
        "given d in size\nshow (x =>",
        "softmax(x)) is continuous on real^d",
        "floor(x)) is continuous on real^d",
    ),
    "a cover": (
        f"{ON_K}\nassume",
        "K is compact\nshow covering(K, eps, 2) < inf",
        "f is continuous\nshow covering(K, eps, 2) < inf",
    ),
    "a modulus": (
        f"{ON_K}\nassume f is continuous",
        "and K is compact\nshow f is uniformly_continuous",
        "\nshow f is uniformly_continuous",
    ),
}


def is_proved(text, seconds, *used):
    premises = tuple(Premise(parse_problem(f"lemma used\n{lemma}"), None) for lemma in used)
    with room_to_recurse():
        return decision.proof(premises, parse_problem(f"lemma case\n{text}"), Budget.of(seconds, 0)) is not None


@pytest.mark.parametrize(("start", "true", "false"), CASES.values(), ids=CASES)
def test_the_true_claim_is_proved_and_the_false_one_is_not(start, true, false):
    assert is_proved(f"{start} {true}", 5)
    assert not is_proved(f"{start} {false}", 0.15)


def test_what_the_conclusion_of_a_lemma_lacks_is_found_by_name():
    givens = "given g in real -> real, x in real"
    lemma = f"{givens}, a, b, c in real\nassume g(a) <= g(b) <= g(c)\nshow g(x) <= 0"
    lets = "let a = x + 1\nlet b = 2 * x\nlet c = x^2"
    assert is_proved(f"{givens}\n{lets}\nassume g(a) <= g(b) <= g(c)\nshow g(x) <= 0", 1, lemma)
    assert not is_proved(f"{givens}\n{lets}\nassume g(a) <= g(b)\nshow g(x) <= 0", 0.1, lemma)


@pytest.mark.parametrize(
    "body",
    [
        lambda x: x(4),
        lambda x: x(floor(x(1))),
        lambda x: ite(le(0, x(4)), 1, 0),
        lambda x: ite(le(0, x(1)), 1, 0),
        lambda x: make("sum", num(1), floor(x(1)), x),
        lambda x: var("f", function([SEQUENCE], lambda _: x(1)).sort)(x),
    ],
)
def test_the_kernel_calls_no_jump_continuous_nor_an_entry_outside_the_shape(body):
    assert analysis.continuous_at_array(function([SEQUENCE], body), var("x", SEQUENCE), [num(3)]).formula is TRUE


def test_the_kernel_calls_an_entry_continuous():
    entry = function([SEQUENCE], lambda x: ite(le(ZERO, var("c")), x(3), 0))
    assert analysis.continuous_at_array(entry, var("x", SEQUENCE), [num(3)]).formula is not TRUE


@pytest.mark.parametrize("name", ["attention_universality", "attention_results", "architectures"])
def test_the_library_file_reads(name):
    assert not read_file(files("lemmacheck.claims.papers") / f"{name}.claims", facts=usable_facts).errors
