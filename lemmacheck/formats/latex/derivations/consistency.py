"""The leads that need no counterexample: sizes that cannot agree, and a symbol that is never introduced."""

from collections.abc import Iterator
from functools import cached_property

from lemmacheck.formats.latex.derivations.context import NEAR, Context
from lemmacheck.formats.latex.derivations.domains import head
from lemmacheck.formats.latex.derivations.links import Link
from lemmacheck.formats.latex.derivations.readings import declared_shapes
from lemmacheck.formats.latex.derivations.resolving import Resolver
from lemmacheck.formats.latex.derivations.rewriting import atoms
from lemmacheck.formats.latex.derivations.unknowns import unknown_names
from lemmacheck.formats.latex.maths.spelling import plain, spell
from lemmacheck.formats.latex.maths.terms import Term
from lemmacheck.formats.latex.maths.tokens import Tokens
from lemmacheck.formats.latex.maths.vocabulary import RELATIONS

#: Letters that need no introduction.
_CUSTOMARY = frozenset([*"cCdeEiIjknNoOT", "pi", "epsilon", "varepsilon", "delta", "Delta", "Omega", "Theta", "Gamma"])
_FEWEST_INTRODUCED = 2


def clash_of_sizes(link: Link) -> str:
    """Only among arrays that are declared close by, with sizes that the paper never equates."""
    around = link.around
    claim = Resolver(around, around.formula.sides)(
        Term("compare", *link.sides, name=link.relation.text.replace("≔", "="))
    )
    shapes, origins = declared_shapes(claim, around)
    if shapes.errors or not shapes.conflict:
        return ""
    *sizes, at = shapes.conflict
    arrays = [name for name in sorted(unknown_names(at)) if shapes.declared.get(name)]
    for name in arrays:
        found = [each for each in around.declarations(head(origins[name])) if each.domain.shape]
        near = {each.domain.shape for each in found if around.distance(each.formula) < NEAR}
        if len(near) != 1 or found[0].symbol is not head(origins[name]) or origins[name].op != "symbol":
            return ""
    if any(size.op not in ("unknown", "number") for size in sizes):
        return ""
    for facts in around.context.facts.values():
        if any(fact.relation == "=" and spell(fact.left) in map(spell, sizes) for fact in facts):
            return ""
    described = ", ".join(f"{name} is {' × '.join(map(spell, shapes.declared[name]))}" for name in arrays)
    return plain(f"the sizes {spell(sizes[0])} and {spell(sizes[1])} would have to agree: {described}")


class Vocabulary:
    """A letter is introduced if it ever stands alone: as a formula, a side, an item, an argument or an index."""

    def __init__(self, context: Context) -> None:
        self._context = context

    @cached_property
    def _introduced(self) -> frozenset[str]:
        return frozenset(name for passage in self._context.passages for name in _alone(passage.tokens))

    def stranger(self, link: Link) -> str:
        """The one letter of the link that is never introduced, if all its others are."""
        resolver = Resolver(link.around, link.around.formula.sides)
        left, right = (atoms(resolver(side)) for side in link.sides)
        named = {head(atom) for atom in left | right if head(atom).op == "symbol"}
        strangers = [each for each in named if each.stem not in self._introduced | _CUSTOMARY]
        introduced = {each.stem for each in named} & self._introduced
        if len(strangers) != 1 or len(introduced) < _FEWEST_INTRODUCED or not (stranger := strangers[0]).is_letter:
            return ""
        is_letter = len(spell(stranger)) == 1
        return spell(stranger) if is_letter and stranger in left ^ right else ""


def _alone(tokens: Tokens, is_index: bool = False) -> Iterator[str]:
    starts = True
    for index, token in enumerate(tokens):
        if token.kind == "letter":
            after = next((t for t in tokens[index + 1 : index + 6] if not (t.kind == "script" or t.is_sign("'"))), None)
            ends = (
                not after
                or after.kind in ("prose", "fence")
                or after.is_sign(*RELATIONS, ",", ";", ".", "&", " ", "\n")
            )
            if is_index or (starts and ends):
                yield token.text.split(".")[0]
        if token.kind == "script" and token.text == "_":
            yield from _alone(token.inside, is_index=True)
        elif token.kind == "grid" or (token.kind == "fence" and token.text[0] in "([{"):
            yield from _alone(token.inside, is_index)
        starts = token.kind == "prose" or token.is_sign(*RELATIONS, ",", ";", "&", " ", "\n", "∀", "∃")
        starts |= token.text == "d"
