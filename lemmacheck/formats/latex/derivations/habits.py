"""A paper's habits of notation, gathered from all its formulas and from stock phrases."""

import re
from collections import Counter
from collections.abc import Iterable

from lemmacheck.formats.latex.derivations.domains import head
from lemmacheck.formats.latex.derivations.passages import Passage
from lemmacheck.formats.latex.maths.terms import RARE, Term

_NAMES = {
    "relu": r"ReLU|rectifi(?:er|ed linear unit)",
    "spectral_radius": r"spectral radius",
    "sigmoid": r"(?:logistic )?sigmoid|logistic",
    "normal_cdf": r"(?:cumulative distribution function|c\.?d\.?f\.?) of (?:the|a) standard (?:normal|Gaussian)"
    r"|standard (?:normal|Gaussian) (?:cumulative distribution|c\.?d\.?f)",
}
_BEFORE = {name: re.compile(rf"(?i)\b(?:{words})(?: (?:activation|function))*,? $") for name, words in _NAMES.items()}
_AFTER = {name: re.compile(rf"(?i) ?(?:is|be|denotes?|for) (?:the|a) (?:{words})") for name, words in _NAMES.items()}
_SYMMETRIC = r"(?<!non-)(?<!skew-)\b(?:symmetric|positive[ -](?:semi-?)?definite|covariance|diagonal|S?PSD|SPD)\b"
_SYMMETRIC_BEFORE = re.compile(rf"{_SYMMETRIC}(?: matrix| matrices)? $")
_SYMMETRIC_AFTER = re.compile(rf" ?(?:is|be|are|denotes?) (?:an? |the )?(?:real |sample |empirical )?{_SYMMETRIC}")
_COMPLEX = re.compile(
    r"\\mathbb\s*\{?\s*C\b|imaginary|complex[ -](?:number|valued|plane|exponential)|e\^\{-?(?:2 ?\\pi )?i\b"
)
_VARYING_CONSTANTS = re.compile(
    r"(?:from|between)\s+line\s+to\s+line|from\s+(?:place|one\s+\w+)\s+to\s+(?:place|the|an)"
)


class Habits:
    def __init__(self, text: str, passages: Iterable[Passage]) -> None:
        #: Symbols that a phrase names, as in "the ReLU ρ".
        self.functions: dict[Term, str] = {}
        #: How often a name is applied to something plain, as in `f(x)`.
        self.applied: Counter[str] = Counter()
        self.transposed: set[Term] = set()
        self.symmetric: set[Term] = set()
        self.has_varying_constants = bool(_VARYING_CONSTANTS.search(text))
        self.has_complex_numbers = bool(_COMPLEX.search(text))
        self._marks: Counter[str] = Counter()
        for passage in passages:
            self._name(passage)
            for term in (part for whole in passage.terms for part in whole.walk(lambda term: term.op != "either")):
                self._note(term)

    @property
    def primes_transpose(self) -> bool:
        return self._marks["prime"] > 10 and self._marks["prime"] > 2 * self._marks["transpose"]

    @property
    def primes_only_name(self) -> bool:
        return self._marks["transpose"] > 2 and not self.primes_transpose

    def _name(self, passage: Passage) -> None:
        if (named := passage.terms[0]).op == "either":
            named = named.args[0]
        if head(named).op == "symbol":
            is_ordered = any(token.is_sign("⪰") or token.text == "S.bb" for token in passage.tokens)
            if is_ordered or _SYMMETRIC_BEFORE.search(passage.before[-80:]) or _SYMMETRIC_AFTER.match(passage.after):
                self.symmetric.add(head(named))
            for name in _NAMES:
                if _BEFORE[name].search(passage.before[-120:]) or _AFTER[name].match(passage.after):
                    self.functions.setdefault(head(named), name)

    def _note(self, term: Term) -> None:
        if term.op == "either":
            for part in term.args[0].walk(lambda part: part.op != "either"):
                self._note(part)
            self._marks["prime"] += term.name == "prime" and term.args[0].stem.isupper()
        elif term.op == "call" and (len(term.args) > 2 or term.args[1].op in ("symbol", "number", "either")):
            self.applied[term.args[0].name] += len(term.args) > 2 or term.args[1].name not in RARE
        elif term.op == "transpose":
            self._marks["transpose"] += term.args[0].op == "symbol"
            self.transposed.add(term.args[0])
