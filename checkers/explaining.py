"""How a proof went, in words: provers leave remarks on their theorems, and those that were used are collected."""

from typing import Final

from lemmacheck.checkers.kernel import Theorem
from lemmacheck.checkers.kernel.theorem import steps
from lemmacheck.checkers.notation import describe

__all__ = ["carry_remark", "describe", "explanation", "remark"]

_MAX_REMARKS: Final = 8

_remarks: dict[Theorem, str] = {}


def remark(theorem: Theorem, text: str) -> Theorem:
    _remarks[theorem] = text
    return theorem


def carry_remark(old: Theorem, new: Theorem) -> None:
    """For a step that was proved again."""
    if old in _remarks:
        _remarks[new] = _remarks[old]


def explanation(*conclusions: Theorem) -> tuple[str, ...]:
    used = (step for conclusion in conclusions for step in steps(conclusion))
    return tuple(dict.fromkeys(_remarks[step] for step in used if step in _remarks))[-_MAX_REMARKS:]
