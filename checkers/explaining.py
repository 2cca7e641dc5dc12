"""How a proof went, in words: rules leave remarks on their theorems, and those that were used are collected."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from typing import Final, TypeAlias

from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.theorem import steps
from lemmacheck.checkers.notation import describe
from lemmacheck.claims.core.terms import Term

_MAX_REMARKS: Final = 8
Describe: TypeAlias = Callable[[Term], str]
#: Most remarks are never read, and only the reader knows the claim's own names, so terms are put into words late.
Words: TypeAlias = str | Callable[[Describe], str]


def remark(theorem: Theorem, words: Words) -> Theorem:
    return replace(theorem, remark=words)


def saying(template: str, *terms: Term) -> Words:
    return lambda describe: template.format(*map(describe, terms))


def explanation(*conclusions: Theorem, describe: Describe = describe) -> tuple[str, ...]:
    used = [step.remark for conclusion in conclusions for step in steps(conclusion) if step.remark]
    texts = (words if isinstance(words, str) else words(describe) for words in dict.fromkeys(used[::-1]))
    return tuple(dict.fromkeys(islice(texts, _MAX_REMARKS)))[::-1]
