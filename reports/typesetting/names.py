"""How names look: `delta` is a Greek letter, `W_K` and `c1` have subscripts, and no two names of a claim look alike."""

import re
from collections import Counter
from collections.abc import Iterable

from lemmacheck.claims import syntax, theories
from lemmacheck.claims.syntax.traversal import walk
from lemmacheck.reports.typesetting.boxes import Box, Letters, Scripts, Symbol

#: By LaTeX's names for them.
GREEK = dict(
    zip(
        """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi
        rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi
        Psi Omega ell""".split(),  # noqa: SIM905
        "αβγδϵεζηθϑικλμνξπϖρϱσςτυϕφχψωΓΔΘΛΞΠΣΥΦΨΩℓ",
        strict=True,
    )
)
_LETTERS = GREEK | {"eps": "ε", "lam": "λ"}
_PARTS = re.compile(r"(?P<stem>[^\W\d_]+)(?:_(?P<word>[^\W_]+)|(?P<digits>[0-9]+))?(?P<primes>'*)")


class Names:
    """The names that some trees declare. They hide the built-ins."""

    def __init__(self, nodes: Iterable[syntax.Node] = ()) -> None:
        self._declared: set[str] = set()
        self._indexed: set[str] = set()
        for node in (part for root in nodes for part in walk(root)):
            match node:
                case syntax.Binding(name) | syntax.Let(name) | syntax.Take(name):
                    self._declared.add(name)
                case syntax.Lambda(parameters):
                    self._declared.update(parameters)
                case syntax.Definition(name, parameters):
                    self._declared.update([name, *(parameters or ())])
                case syntax.Index(syntax.Name(name)):
                    self._indexed.add(name)
        self._looks = Counter(_look(name, italic=True) for name in self._declared)

    def __contains__(self, name: str) -> bool:
        return name in self._declared

    def box(self, name: str, is_function: bool = False) -> Box:
        """A name that could be taken for another, as `x1` for `x[1]` or `eps` for `ε`, stays as it was typed."""
        if name in theories.FUNCTIONS and name not in self._declared:
            return Letters(name, italic=False)
        parts = _PARTS.fullmatch(name)
        subscript = parts and (parts["word"] or parts["digits"])
        like_an_entry = parts and subscript and parts["stem"] in self._indexed and self._is_an_index(subscript)
        if like_an_entry or self._looks[_look(name, italic=True)] > 1:
            return Letters(name, italic=True)
        return _look(name, italic=not is_function)

    def _is_an_index(self, subscript: str) -> bool:
        return subscript.isdigit() or subscript in self._declared


def as_letter(name: str) -> str:
    """For plain text."""
    return _LETTERS.get(name, name)


def _look(name: str, italic: bool) -> Box:
    parts = _PARTS.fullmatch(name)
    if parts is None:
        return Letters(name, italic)
    stem, subscript = _letters(parts["stem"], italic), parts["word"] or parts["digits"]
    if not subscript and not parts["primes"]:
        return stem
    return Scripts(stem, (_letters(subscript, False),) if subscript else (), (Symbol("′"),) * len(parts["primes"]))


def _letters(text: str, italic: bool) -> Letters:
    text = as_letter(text)
    return Letters(text, text.isalpha() if len(text) == 1 else italic)
