"""`lemmacheck facts`: lists, searches and shows the axioms and lemmas that a claim may name in `uses`."""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache
from itertools import compress
from typing import Any

from lemmacheck.checkers.facts import tags
from lemmacheck.checkers.kernel import library
from lemmacheck.claims.syntax import Problem
from lemmacheck.claims.syntax.reading import make_problem
from lemmacheck.claims.syntax.reading.problems import in_statement
from lemmacheck.cli.streams import standard_screens
from lemmacheck.reports.findings import ExitStatus
from lemmacheck.reports.json_output import FORMAT
from lemmacheck.reports.screen import Screen
from lemmacheck.run.library import usable_facts


@dataclass(frozen=True)
class _Fact:
    name: str
    kind: str
    title: str
    tags: tuple[str, ...]
    source: str
    #: A claims file with the statement and the definitions that it needs.
    statement: str


def facts(text: str, as_json: bool) -> ExitStatus:
    """Shows the fact that `text` names, or else those that have all its words."""
    known = {name: _fact(library.problems()[name]) for name in usable_facts()}
    matches = _search(text, list(known.values()))
    shown = [known[text]] if text in known else matches
    with standard_screens() as (out, err):
        if as_json:
            records = [{**vars(fact), "axioms": _axioms(fact.name)} for fact in shown]
            print(json.dumps({"format": FORMAT, "facts": records}, indent=1), flush=True)
        elif len(shown) == 1:
            _print_in_full(shown[0], [fact.name for fact in matches if fact is not shown[0]], out)
        elif shown:
            _print_list(shown, out)
        else:
            err.line(f"No fact matches {text!r}. ", _way_out(text, list(known.values())))
    return ExitStatus.OK if shown else ExitStatus.FAILED


def _fact(problem: Problem) -> _Fact:
    claim = problem.claim
    stated = replace(claim, clauses=tuple(compress(claim.clauses, in_statement(claim.clauses))))
    kind = "axiom" if library.is_axiom(claim.name) else "lemma"
    statement = make_problem(stated, problem.definitions).text
    return _Fact(claim.name, kind, claim.title, tags(claim.name), claim.at, statement)


@cache
def _axioms(name: str) -> tuple[str, ...]:
    """Read off the certificates, which is much quicker than replaying them."""
    if library.is_axiom(name):
        return (name,)
    certificate: Any = library.certificate(name)
    proofs = [certificate, *certificate["lemmas"]]
    cited = {step[1] for proof in proofs for step in proof["steps"] if step[0] == "fact"}
    return tuple(sorted({axiom for fact in cited for axiom in _axioms(fact)}))


def _words(text: str) -> list[str]:
    """Without case or accents, so that Hölder, Hoelder and Holder are one word."""
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return re.findall(r"[^\W_]+", re.sub("['’]s\\b", "", unaccented).replace("oe", "o"))


def _search(text: str, facts: Sequence[_Fact]) -> list[_Fact]:
    """The facts in which each word of `text` starts some word. Hits in the name come first, then those in the title.

    Of equal hits, the shorter name is the better known result.
    """
    if not (wanted := _words(text)):
        return [] if text else list(facts)
    ranks = {}
    for fact in facts:
        fields = [_words(field) for field in _searched(fact)]
        places = [[k for k, words in enumerate(fields) if any(w.startswith(word) for w in words)] for word in wanted]
        if all(places):
            ranks[fact] = sum(map(min, places)), len(fields[0])
    return sorted(ranks, key=ranks.__getitem__)


def _searched(fact: _Fact) -> tuple[str, ...]:
    return fact.name, fact.title, " ".join([fact.kind, fact.source, *fact.tags]), fact.statement


def _way_out(text: str, facts: Sequence[_Fact]) -> str:
    vocabulary = {word for fact in facts for field in _searched(fact) for word in _words(field)}
    respelt = " ".join(near for word in _words(text) for near in get_close_matches(word, vocabulary, n=1, cutoff=0.75))
    if respelt and _search(respelt, facts):
        return f"Try {respelt!r}."
    return "Try fewer words, or none to list them all."


def _print_list(facts: Sequence[_Fact], out: Screen) -> None:
    width = max(len(fact.name) for fact in facts)
    for fact in facts:
        lead = ((f"{fact.name:{width}}  ", "bold"), (f"{fact.kind}  ", "cyan" if fact.kind == "axiom" else "dim"))
        out.line(fact.title, (f"  [{', '.join(fact.tags)}]" if fact.tags else "", "dim"), lead=lead)
    out.line()
    out.line(f"{len(facts)} facts. Show one with: lemmacheck facts NAME")


def _print_in_full(fact: _Fact, others: Sequence[str], out: Screen) -> None:
    for line in fact.statement.split("\n"):
        out.line(lead=(line,))
    is_axiom = fact.kind == "axiom"
    topics = {
        "kind": "an axiom, believed without proof" if is_axiom else "a lemma, with a certificate",
        "source": fact.source,
        "tags": ", ".join(fact.tags),
        "axioms": "" if is_axiom else ", ".join(_axioms(fact.name)) or "none",
        "to use": f"add `uses {fact.name}` to a claim",
        "see also": ", ".join(others),
    }
    for topic, said in topics.items():
        if said:
            out.line(said, lead=((f"{topic:10}", "dim"),))
