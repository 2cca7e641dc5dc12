"""Generalisation: draws and expectations become variables, so that the general rules and samples can take over."""

from collections.abc import Sequence
from functools import cache
from itertools import count

from lemmacheck.checkers.engine.goals import Goal
from lemmacheck.checkers.engine.matching import matches
from lemmacheck.checkers.engine.shapes import variables
from lemmacheck.checkers.kernel.normal import normal
from lemmacheck.checkers.probability.seeds import NOTIONS, has_notion, path, random_parts, seed_of
from lemmacheck.claims.core.signature import INT
from lemmacheck.claims.core.terms import Term, lam, rebuild, substitute, subterms, var


class _Names:
    """One variable for each array of draws or of expectations. It takes the indices of the entries."""

    def __init__(self, goal: Goal) -> None:
        self.values: dict[Term, Term] = {}
        self._taken = {variable.data for variable in goal.variables}
        self._templates: list[tuple[Term, list[Term], Term]] = []
        #: An unknown function of which something is assumed everywhere is no law, and keeps its name.
        self._described = frozenset[Term]().union(*(h.free for h in goal.hypotheses if not random_parts(h)))
        paths = (path(part) for part in subterms(goal.claim, *goal.hypotheses) if part.op == "seed")
        self._varying = {len(indices) for indices in paths if indices[-1].op != "num"}
        self.renamed = cache(self._renamed)

    def _is_atom(self, term: Term) -> bool:
        is_draw = seed_of(term) is not None and not (term.op == "apply" and term.args[0] in self._described)
        return is_draw or term.op in ("expected", *NOTIONS)

    def _renamed(self, term: Term, binders: tuple[Term, ...] = ()) -> Term:
        if not random_parts(term):
            return term
        if term.op == "lam":
            inner = var(f"%around{len(binders)}", term.data)
            return lam([inner], self.renamed(term(inner), (*binders, inner)))
        if not self._is_atom(term):
            return rebuild(term, (self.renamed(part, binders) for part in term.args))
        name, arguments = self._named(term if seed_of(term) else normal(term), binders)
        return name(*(self.renamed(argument, binders) for argument in arguments))

    def _named(self, atom: Term, binders: Sequence[Term]) -> tuple[Term, list[Term]]:
        for template, places, name in self._templates if atom.op == "expected" else ():
            if (values := next(matches(template, atom, frozenset(places), {}), None)) is not None:
                return name, [values[place] for place in places]
        places, arguments = list[Term](), list[Term]()

        def place(argument: Term) -> Term:
            arguments.append(argument)
            places.append(var(f"%place{len(places)}", argument.sort))
            return places[-1]

        def is_index(term: Term, position: int) -> bool:
            if (part := term.args[position]).sort != INT or part.loose:
                return False
            if term.op == "seed":
                return not term.loose and len(path(term)) in self._varying
            return term.op == "apply" or (term.op in ("direction", "gaussian") and position > 1)

        def holed(term: Term) -> Term:
            parts = (place(part) if is_index(term, k) else holed(part) for k, part in enumerate(term.args))
            return rebuild(term, parts) if random_parts(term) or atom.op == "expected" else term

        template = holed(atom)
        template = substitute(template, {v: place(v) for v in variables(template) if v in binders})
        value = lam(places, template)
        if known := next((name for name, other in self.values.items() if other is value), None):
            return known, arguments
        label = next(text for k in count(len(self.values)) if (text := f"%random{k}") not in self._taken)
        self._taken.add(label)
        self.values[name := var(label, value.sort)] = value
        self._templates.append((template, places, name))
        return name, arguments


def generalised(goal: Goal) -> Goal:
    """Without the hypotheses that say what is measurable, integrable or almost sure."""
    kept = goal.under(h for h in goal.hypotheses if not has_notion(h))
    names = _Names(kept)
    general = kept.mapped(names.renamed)
    return general.at(names.values) if names.values else general
