"""What users stored goes on replaying. These tests replay a cover of the archive, and `make released` all of it."""

import json
from fractions import Fraction
from functools import cache

import archive
import pytest

from lemmacheck.checkers.kernel import Rejected, library, records
from lemmacheck.checkers.kernel.extensions import EXTENSION_OF
from lemmacheck.checkers.kernel.theorem import RULES
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import PI, TRUE, exp, lam, num, var
from lemmacheck.claims.syntax.grammar import room_to_recurse


def features(certificate):
    """The verdict, and the rules, axioms, operators and labels that a certificate uses itself."""
    yield "verdict", certificate["verdict"]
    for proof in (certificate, *certificate["lemmas"]):
        for rule, *arguments in proof.get("steps", ()):
            yield "rule", rule
            if rule == "fact" and archive.kernel()["facts"][arguments[0]]["axiom"]:
                yield "axiom", arguments[0]
        for op, data, *_ in proof.get("terms", ()):
            yield "operator", (op, data if op == "named" else "")


@cache
def lemmas_behind(name):
    """The certificates of the library's lemmas that replaying this one replays too."""
    certificate = json.loads(archive.members()[name])
    steps = [step for proof in (certificate, *certificate["lemmas"]) for step in proof.get("steps", ())]
    direct = {f"facts/{step[1]}.json" for step in steps if step[0] == "fact"} & archive.members().keys()
    return direct.union(*map(lemmas_behind, direct))


@cache
def cover():
    """For each feature, the certificate that has it and is smallest, with the lemmas that it needs."""
    smallest, contents = {}, archive.certificates()
    for name in sorted(contents, key=lambda name: sum(len(contents[other]) for other in {name, *lemmas_behind(name)})):
        for feature in features(json.loads(contents[name])) if name not in archive.WRONG else ():
            smallest.setdefault(feature, name)
    return smallest


def covered(kind):
    return {name for found, name in cover() if found == kind}


def test_a_cover_of_every_rule_and_axiom_replays():
    assert covered("rule") == set(archive.kernel()["rules"]) <= {*RULES, *EXTENSION_OF}
    assert covered("axiom") == {name for name, fact in archive.kernel()["facts"].items() if fact["axiom"]}
    assert covered("verdict") == {"proved", "conditional", "vacuous", "refuted", "ill-defined"}
    names = sorted({*cover().values(), *archive.WRONG, min(archive.MIGRATED)})
    assert {name: fault for name in names if (fault := archive.fault(name))} == {}


@room_to_recurse()
def test_every_released_fact_keeps_its_name_its_variables_and_its_statement():
    changed = []
    for name, fact in archive.kernel()["facts"].items():
        try:
            list(records.read(fact))
        except Rejected:
            changed.append(fact["statement"])
        else:
            variables = [[variable.data, variable.sort] for variable in library.statement(name).variables]
            assert json.loads(json.dumps(variables)) == fact["variables"], name
    assert changed == []


x, k = var("x"), var("k", INT)


@pytest.mark.parametrize(
    ("term", "digest"),
    [
        (x, 8651165409724860234),
        (PI, -4219224938621680189),
        (TRUE, -4466354270854180562),
        (num(0), 272664117765156425),
        (num(-1), 5013499216463237658),
        (num(Fraction(-3, 7)), 2387263630398876010),
        (num(-(2**60)), 5013499216463237658),
        (num(2**61 - 1), 272664117765156425),
        (num(Fraction(10**40, 3**50)), 5827762238955118736),
        (exp(-x) * x + 1, -1782608283402746435),
        (lam([k], k * x), 736488365714637800),
    ],
)
def test_terms_have_the_digests_that_order_stored_normal_forms(term, digest):
    assert term.digest == digest
