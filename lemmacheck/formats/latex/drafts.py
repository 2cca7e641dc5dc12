"""Guesses at a claim's clauses, from the formulas of its statement and the displays of its proofs."""

import re
from collections.abc import Iterator

from lemmacheck.claims.errors import InputError
from lemmacheck.claims.syntax import builtins
from lemmacheck.claims.syntax.printing import show
from lemmacheck.claims.syntax.reading import parse_domain, parse_expression
from lemmacheck.claims.syntax.traversal import free_names
from lemmacheck.formats.latex.formulas import chains, memberships
from lemmacheck.formats.latex.outline import Statement

_BUILT_IN = builtins.NAMES - {"gamma"}  # In a paper, that is a variable.
_MATHS = re.compile(
    r"""\\begin\{(?P<name>(?:equation|align|flalign|gather|multline|eqnarray|displaymath)\*?)\}
          (?P<environment>.{0,20000}?)\\end\{(?P=name)\}
      | \\\[(?P<brackets>.{0,20000}?)\\\] | \$\$(?P<dollars>.{0,20000}?)\$\$
      | \\\((?P<parentheses>.{0,2000}?)\\\) | \$(?P<inline>(?:\\.|[^$\\])*+)\$
      | \\.""",
    re.DOTALL | re.VERBOSE,
)
_SHARED_BOUND = re.compile(r"^((?:\s*\\?\w+\s*,)+\s*\\?\w+\s*)((?:[<>]|\\[lg]eq?\b)[^,]*)$")
_CUE = re.compile(
    r"\b(?:(?P<strong>if|let|suppose|assume)|(?P<weak>given|for|where|with|when|whenever)|then|have|holds?)\b|\.\s",
    re.IGNORECASE,
)


def draft(statement: Statement) -> list[str]:
    """Clauses in the order in which they must stand. A domain that the paper does not give is `?`."""
    clauses: dict[str, list[str]] = {"assume": [], "have": [], "show": []}
    domains: dict[str, str] = {}
    for before, latex, displayed in _formulas(statement.text):
        domains = memberships(latex) | domains
        latex = _SHARED_BOUND.sub(lambda m: ", ".join(name + m[2] for name in m[1].split(",")), latex)
        word = "assume" if _is_hypothesis(before, displayed) else "show"
        clauses[word] += (" ".join(chain) for chain in chains(latex))
    for proof in statement.proofs:
        for _, latex, displayed in _formulas(proof.text):
            domains = memberships(latex) | domains
            for chain in chains(latex) if displayed else []:
                clauses["have"] += (" ".join(chain[start : start + 3]) for start in range(0, len(chain) - 1, 2))
    lines: dict[str, None] = {}
    names: set[str] = set()
    for word, formulas in clauses.items():
        for formula in formulas:
            try:
                term = parse_expression(formula)
            except InputError:
                continue
            lines[f"{word} {show(term)}"] = None
            names |= free_names(term)
    return [*_givens(names, domains), *lines]


def _formulas(text: str) -> Iterator[tuple[str, str, bool]]:
    """Each with the text that leads up to it, and whether it is displayed."""
    for found in _MATHS.finditer(text):
        display = found["environment"] or found["brackets"] or found["dollars"]
        if latex := display or found["parentheses"] or found["inline"]:
            yield text[max(0, found.start() - 500) : found.start()], latex, bool(display)


def _is_hypothesis(before: str, displayed: bool) -> bool:
    """The last cue decides. A comma or a display ends a phrase such as "for all x"."""
    cues = list(_CUE.finditer(before))
    if not cues:
        return False
    main_clause = displayed or before.rstrip().endswith(",")
    return bool(cues[-1]["strong"] or (cues[-1]["weak"] and not main_clause))


def _givens(names: set[str], domains: dict[str, str]) -> list[str]:
    """The names that domains mention come first."""
    wanted = sorted(names - _BUILT_IN)
    lines: dict[str, str] = {}

    def declare(name: str, pending: frozenset[str]) -> None:
        try:
            domain = parse_domain(domains.get(name, ""))
        except InputError:
            lines.setdefault(name, f"given {name} in ?")
            return
        for needed in sorted(free_names(domain) - _BUILT_IN - pending - set(lines)):
            declare(needed, pending | {needed})
        lines.setdefault(name, f"given {name} in {show(domain)}")

    for name in wanted:
        declare(name, frozenset({name}))
    return list(lines.values())
