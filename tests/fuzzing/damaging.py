"""Damage to one field of a certificate. The copy shares whatever is unchanged with the original."""

from contextlib import suppress
from fractions import Fraction

from fuzzing.mutating import mutant
from lemmacheck.checkers.kernel.extensions import EXTENSION_OF
from lemmacheck.checkers.kernel.theorem import RULES
from lemmacheck.claims.core.signature import FIXED
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.syntax.reading import parse_problem

_JUNK = [None, True, False, 0, -1, 1, 2**70, 0.5, float("nan"), "", "x", "real", "\ud800", [], [[]], {}, {"term": 0}]
_JUNK += [{"step": 0}, ["int", "real"], {"a": "1"}, [0, 0], "1/0"]
_OPERATORS = [*FIXED, "add", "mul", "max", "min", "and", "or", "forall", "exists", "choice", "apply", "fix", "theory"]
_ALIKE = [
    ("le", "lt", "eq"),
    ("add", "mul", "max", "min"),
    ("and", "or"),
    ("forall", "exists"),
    ("sum", "prod", "largest"),
]
_ALIKE += [("abs", "floor", "exp", "log", "sin", "cos", "atan", "erf", "gamma")]
_VERDICTS = ["proved", "refuted", "vacuous", "ill-defined", "conditional", "open"]


def _nearby(value, random):
    """A value that still has the form of this one."""
    if isinstance(value, int):
        return random.choice([value - 1, value + 1, random.randint(0, max(value, 1))])
    if isinstance(value, list | dict) and value:
        items = list(value.items() if isinstance(value, dict) else value)
        k, other = random.randrange(len(items)), random.choice(items)
        return type(value)([*items[:k], *random.choice([[], [other], [items[k], other]]), *items[k + 1 :]])
    if isinstance(value, str):
        for words in (sorted({*RULES, *EXTENSION_OF}), _OPERATORS, ["real", "int", "bool"], _VERDICTS):
            if value in words:
                return random.choice(words)
        with suppress(ValueError, ZeroDivisionError):
            number = Fraction(value)
            return str(random.choice([number + 1, -number, number / 2, 0, number * Fraction(1001, 1000), 10**30]))
        k = random.randint(0, len(value))
        return value[:k] + random.choice(["", "", "-", "1", "x", "(", "\n"]) + value[k + random.randint(0, 1) :]
    return random.choice(_JUNK)


def _somewhere(value, random):
    if isinstance(value, list | dict) and value and random.random() < 0.88:
        copy = value.copy()
        key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
        copy[key] = _somewhere(value[key], random)
        return copy
    return random.choice(_JUNK) if random.random() < 0.25 else _nearby(value, random)


def _grafted(certificate, random):
    for _ in range(4):
        with suppress(InputError):
            return {**certificate, "statement": mutant(parse_problem(certificate["statement"]), random).text}
    return certificate


def _renumbered(certificate, random):
    """One numeral changes in the statement and in the proof alike, so that the steps still fit each other."""
    numerals = sorted(
        {row[1] for row in certificate["terms"] if row[0] == "num" and row[1] in certificate["statement"]}
    )
    if not numerals:
        return _grafted(certificate, random)
    new = _nearby(old := random.choice(numerals), random)
    head, _, last = certificate["statement"].rpartition("show")
    terms = [["num", new] if row == ["num", old] else row for row in certificate["terms"]]
    return {**certificate, "terms": terms, "statement": f"{head}show{last.replace(old, f'({new})')}"}


def _reworded(certificate, random):
    """The same for a relation or a function."""
    pairs = [
        ("le", "<=", "lt", "<"),
        ("le", "<=", "eq", "="),
        ("sin", "sin", "cos", "cos"),
        ("max", "max", "min", "min"),
    ]
    pairs += [("exp", "exp", "log", "log"), ("abs", "abs", "floor", "floor"), ("le", ">=", "lt", ">")]
    pairs += [(c, d, a, b) for a, b, c, d in pairs]
    present = [pair for pair in pairs if pair[1] in certificate["statement"]]
    operator, word, new_operator, new_word = random.choice(present or pairs)
    swap = {operator: new_operator, new_operator: operator}
    terms = [[swap.get(row[0], row[0]), *row[1:]] for row in certificate["terms"]]
    return {**certificate, "terms": terms, "statement": certificate["statement"].replace(word, new_word)}


def _relabelled(certificate, random):
    """Another verdict for the same proof."""
    return {**certificate, "verdict": random.choice(_VERDICTS), "stage": random.randint(-1, 4)}


def damaged(certificate, random):
    choice = random.random()
    for share, damage in ((0.2, _grafted), (0.32, _renumbered), (0.38, _reworded), (0.43, _relabelled)):
        if choice < share:
            return damage(certificate, random)
    if choice < 0.45:
        return _nearby(certificate, random)
    key = random.choice([*certificate, "terms", "terms", "terms", "steps", "steps", "steps", "steps"])
    return {**certificate, key: _somewhere(certificate[key], random)}


def _rows_under(record, terms):
    """The rows of the terms that a step is given, and of their parts."""
    if isinstance(record, list):
        return {row for item in record for row in _rows_under(item, terms)}
    rows = {record["term"]} if isinstance(record, dict) and "term" in record else set()
    for row in range(max(rows, default=-1), -1, -1):
        if row in rows and terms[row][0] not in ("num", "var", "bound"):
            rows.update(terms[row][2:])
    return rows


def _changed_row(record, random):
    operator, data, *arguments = record
    alike = next((group for group in _ALIKE if operator in group), None)
    if operator == "num":
        return ["num", _nearby(data, random)]
    if alike and random.random() < 0.6:
        return [random.choice(alike), data, *arguments]
    if operator in ("var", "bound"):
        return [operator, data, random.choice(["real", "int"])]
    return [operator, data, *(_nearby(x, random) if random.random() < 0.5 else x for x in arguments)]


def _repointed(record, rows):
    if isinstance(record, list):
        return [_repointed(item, rows) for item in record]
    return (
        {"term": rows.get(record["term"], record["term"])} if isinstance(record, dict) and "term" in record else record
    )


def damaged_step(certificate, position, random):
    """One call gets another argument, or one part of its terms changes: mostly for it alone, so that it is reached."""
    steps, terms = list(certificate["steps"]), list(certificate["terms"])
    rows = sorted(_rows_under(steps[position], terms))
    if not rows or random.random() < 0.35:
        k = random.randrange(1, len(step := list(steps[position])))
        step[k] = _somewhere(step[k], random)
        steps[position] = step
        return {**certificate, "steps": steps}
    row = random.choice([row for row in rows if terms[row][0] == "num"] * 2 + rows)
    if random.random() < 0.3:
        terms[row] = _changed_row(terms[row], random)
        return {**certificate, "terms": terms}
    copies = {row: len(terms)}
    terms.append(_changed_row(terms[row], random))
    for above in rows:
        operator, data, *arguments = terms[above]
        if operator not in ("var", "bound") and not copies.keys().isdisjoint(arguments):
            copies[above] = len(terms)
            terms.append([operator, data, *(copies.get(x, x) for x in arguments)])
    steps[position] = _repointed(steps[position], copies)
    return {**certificate, "steps": steps, "terms": terms}
