"""Anti-unification, which reads `a_1 + … + a_n` as a sum."""

from lemmacheck.formats.latex.maths.terms import Term, symbol


def without_dots(op: str, items: list[Term], dots: Term) -> Term | None:
    """None unless the first and last item differ in one index, and the others only show how it runs."""
    if items.count(dots) != 1 or items.index(dots) not in (1, 2) or len(items) != items.index(dots) + 2:
        return None
    taken = items[0].letters | items[-1].letters
    index = next((symbol(name) for name in "kjil" if name not in taken), None)
    ends: set[tuple[Term, Term]] = set()
    body = index and _generalised(items[0], items[-1], index, ends)
    if not (index and body) or body is index or len(ends) != 1 or (limits := ends.pop())[0].op != "number":
        return None
    if len(items) == 4:
        _generalised(items[0], items[1], index, ends)
        if [(end.op == "number" and end.value) for _, end in ends] != [limits[0].value + 1]:
            return None
    return Term(op, index, Term("range", *limits), body)


def _generalised(first: Term, last: Term, index: Term, ends: set[tuple[Term, Term]]) -> Term:
    if first is last:
        return first
    if not first.args or (first.op, first.name, len(first.args)) != (last.op, last.name, len(last.args)):
        ends.add((first, last))
        return index
    return first.with_args(_generalised(a, b, index, ends) for a, b in zip(first.args, last.args, strict=True))
