"""A claim as an SMT-LIB script that is unsatisfiable only if the claim holds."""

from lemmacheck.claims.core.terms import not_
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax import Problem
from lemmacheck.formats.smtlib import Encoding
from lemmacheck.reports.typesetting.text import printable


def script(problem: Problem) -> str:
    """Asserts that the claim lacks a value or fails. Raises InputError."""
    try:
        statement = lower(problem)
        if statement.unsupported:
            message = f"{', '.join(statement.unsupported)} cannot be exported"
            raise InputError(problem.claim.place, message, "choose other claims with -k")
        encoding = Encoding(not_(statement.proved()))
    except RecursionError:
        raise InputError(problem.claim.place, "this claim is nested too deeply to export", "split it up") from None
    if encoding.uninterpreted:
        meaning = f"sat: nothing, since these are left uninterpreted: {', '.join(encoding.uninterpreted)}"
    else:
        meaning = "sat: it is false, or has no value, at the model"
    header = [*problem.text.split("\n")[:-1], "", "unsat: the claim has a value and holds", meaning]
    return "".join(map(_comment, header)) + encoding.script


def _comment(line: str) -> str:
    """A title may hold codes that a terminal would obey."""
    return f"; {' '.join(map(printable, line.split(' ')))}".rstrip() + "\n"
