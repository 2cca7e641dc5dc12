"""A proof as JSON: a table of terms and a list of steps, in each of which a row refers only to earlier ones.

A term is `["num", "1/2"]`, `["var", name, sort]`, `["bound", index, sort]` or `[operator, data, argument, ...]`, and a
sort is a name or a pair. A step is `[rule, argument, ...]`, with `{"term": row}` and `{"step": row}` as references.
"""

import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from flint import fmpz

from lemmacheck.checkers.kernel.extensions import rule_named
from lemmacheck.checkers.kernel.theorem import Rejected, Theorem, need
from lemmacheck.claims.core.signature import BOOL, INT, REAL, Arrow, Sort
from lemmacheck.claims.core.terms import Term, bound, make, num, var


def _sort(record: object) -> Sort:
    match record:
        case [source, target]:
            return Arrow(_sort(source), _sort(target))
        case "real" | "int" | "bool":
            return REAL if record == REAL else INT if record == INT else BOOL
    raise Rejected("a sort is damaged")


def _row(number: object, rows: list[Any]) -> Any:
    if type(number) is not int or not 0 <= number < len(rows):
        raise Rejected("a reference points at no earlier row")
    return rows[number]


def _data(op: str, record: object) -> object:
    match op, record:
        case "lam", _:
            return _sort(record)
        case "theory", [str(name), sort]:
            return name, _sort(sort)
        case ("fix", int()) | ("named", str()) | (_, None):
            return record
    raise Rejected("a term is damaged")


def read_terms(table: list[Any]) -> list[Term]:
    terms: list[Term] = []
    #: For each row, the sorts that its loose indices claim. They must agree with each other and with their binders.
    claimed: list[dict[int, Sort]] = []
    for record in table:
        sorts: dict[int, Sort] = {}
        match record:
            case ["num", str(text)] if parts := re.fullmatch(r"(-?[0-9]+)(?:/([1-9][0-9]*))?", text):
                terms.append(num(Fraction(int(fmpz(parts[1])), int(fmpz(parts[2] or "1")))))
            case ["var", str(name), sort]:
                terms.append(var(name, _sort(sort)))
            case ["bound", int(index), sort]:
                terms.append(bound(int(index), sorts.setdefault(int(index), _sort(sort))))
            case [str(op), data, *arguments]:
                for index, sort in (item for row in arguments for item in _row(row, claimed).items()):
                    need(sorts.setdefault(index, sort) == sort, "a bound variable has two sorts")
                if op == "lam":
                    need(sorts.pop(0, _sort(data)) == _sort(data), "a bound variable has not the sort of its binder")
                    sorts = {index - 1: sort for index, sort in sorts.items()}
                terms.append(make(op, *(_row(row, terms) for row in arguments), data=_data(op, data)))
            case _:
                raise Rejected("a term is damaged")
        claimed.append(sorts)
    return terms


def read(proof: dict[str, Any]) -> Iterator[Theorem]:
    """Runs each step's rule again."""
    terms, theorems = read_terms(proof["terms"]), list[Theorem]()

    def decoded(record: object) -> object:
        match record:
            case {"term": row}:
                need(not _row(row, terms).loose, "a step is given a term from under a binder")
                return terms[row]
            case {"step": row}:
                return _row(row, theorems)
            case list(items):
                return tuple(map(decoded, items))
        need(type(record) in (int, str), "a step is damaged")
        return record

    for name, *arguments in proof["steps"]:
        theorems.append(rule_named(name)(*map(decoded, arguments)))
        yield theorems[-1]
