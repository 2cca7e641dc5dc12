"""Runs the commands of an SMT-LIB script, and resolves the symbols of its terms."""

import re
from collections.abc import Generator, Iterable, Sequence
from difflib import get_close_matches
from itertools import pairwise
from typing import Final, NamedTuple, TypeAlias

from lemmacheck.claims.errors import InputError
from lemmacheck.claims.smtlib.draft import Draft, Phrase, Sort
from lemmacheck.claims.smtlib.expressions import Expression
from lemmacheck.claims.smtlib.operators import SIGNATURES, Operators, require
from lemmacheck.claims.syntax.grammar import MAX_DIGITS

_LOGICS: Final = ("QF_NRA", "QF_LRA", "QF_NIA", "QF_LIA", "QF_NIRA", "QF_LIRA", "QF_RDL", "QF_IDL", "ALL")
_SORTS: Final[dict[str, Sort]] = {"Real": "real", "Int": "int", "Bool": "bool"}
_SILENT: Final = ("set-info", "set-option", "echo")
_NUMBER: Final = re.compile(r"(-?)([0-9]+(\.[0-9]+)?)")
_SCOPE: Final = "only quantifier-free arithmetic over Real, Int and Bool is read"
#: Definitions that call each other can unfold to any size.
_MAX_STEPS: Final = 2_000_000

#: A name's meanings, the innermost last.
_Locals: TypeAlias = dict[str, list[Phrase]]
#: Yields the terms that it needs and is sent their translations, so that no nesting is too deep for Python's stack.
_Translating: TypeAlias = Generator[tuple[Expression, _Locals], Phrase, Phrase]


class _Macro(NamedTuple):
    parameters: dict[str, Sort]
    sort: Sort
    body: Expression
    calls: dict[tuple[Phrase, ...], Phrase]


class Script:
    def __init__(self) -> None:
        self.draft = Draft()
        self._operators = Operators(self.draft)
        self._constants = {"true": Phrase("true", "bool"), "false": Phrase("false", "bool")}
        self._macros: dict[str, _Macro] = {}
        self._unfolding: set[str] = set()
        self.checked = False
        self._steps = 0

    def run(self, commands: Iterable[Expression]) -> None:
        for command in commands:
            if not command.items:
                raise command.error("a command belongs here", "write one such as (assert …), or start a comment with ;")
            if (name := command.items[0].symbol) == "exit":
                return
            if name in _SILENT or name.startswith("get-"):
                continue
            if self.checked:
                hint = "a file is one claim, so give each (check-sat) a file of its own"
                raise command.items[0].error(f"`{name}` after `check-sat` is not supported", hint)
            self._command(name, command)

    def _command(self, name: str, command: Expression) -> None:
        match name:
            case "set-logic":
                if (logic := command.parts(2, "(set-logic QF_NRA)")[1]).symbol not in _LOGICS:
                    raise logic.error(f"the logic `{logic.text}` is not supported", f"use one of {', '.join(_LOGICS)}")
            case "declare-const":
                _, symbol, sort = command.parts(3, "(declare-const x Real)")
                self._define(symbol, self.draft.given(symbol.symbol, _sort(sort)))
            case "declare-fun":
                _, symbol, sources, sort = command.parts(4, "(declare-fun x () Real)")
                if sources.parts(None, "()"):
                    raise symbol.error(f"the uninterpreted function `{symbol.text}` is not supported", _SCOPE)
                self._define(symbol, self.draft.given(symbol.symbol, _sort(sort)))
            case "define-const":
                _, symbol, sort, body = command.parts(4, "(define-const c Real 1.0)")
                self._define_function(symbol, [], _sort(sort), body)
            case "define-fun":
                _, symbol, parameters, sort, body = command.parts(5, "(define-fun f ((x Real)) Real …)")
                self._define_function(symbol, parameters.parts(None, "((x Real))"), _sort(sort), body)
            case "assert":
                body = command.parts(2, "(assert …)")[1]
                self.draft.assertions.append(require(self._translate(body), "bool", body))
            case "check-sat":
                self.checked = bool(command.parts(1, "(check-sat)"))
            case _:
                raise command.items[0].error(
                    f"the command `{name}` is not supported", "declare, define and assert only"
                )

    def _define(self, symbol: Expression, meaning: Phrase | _Macro) -> None:
        if (name := symbol.symbol) in self._constants or name in self._macros or name in SIGNATURES:
            raise symbol.error(f"`{name}` already has a meaning", "choose another name")
        if isinstance(meaning, Phrase):
            self._constants[name] = meaning
        else:
            self._macros[name] = meaning

    def _define_function(self, symbol: Expression, declared: list[Expression], sort: Sort, body: Expression) -> None:
        parameters = {name: _sort(written) for name, written in _pairs(declared, "(x Real)").items()}
        if parameters:
            self._define(symbol, _Macro(parameters, sort, body, {}))
        else:
            value = require(self._translate(body), sort, body)
            self._define(symbol, self.draft.shared(value, symbol.symbol)._replace(sort=sort))

    def _translate(self, term: Expression) -> Phrase:
        stack, value = [self._term(term, {})], None
        while True:
            self._steps += 1
            if self._steps > _MAX_STEPS:
                raise term.error("this unfolds to too large a term", "split the problem")
            try:
                needed = next(stack[-1]) if value is None else stack[-1].send(value)
            except StopIteration as done:
                stack.pop()
                if not stack:
                    return Phrase(*done.value)
                value = done.value
            else:
                stack.append(self._term(*needed))
                value = None

    def _term(self, term: Expression, scope: _Locals) -> _Translating:
        if term.kind != "list":
            return self._leaf(term, scope)
        if not term.items:
            raise term.error("these brackets are empty", "write a term between them")
        head, *written = term.items
        if head.kind == "word" and head.text == "let":
            return (yield from self._let(term, scope))
        if head.kind == "word" and head.text == "!" and written:
            value = yield written[0], scope
            for keyword, name in pairwise(written[1:]):
                if (keyword.kind, keyword.text) == ("word", ":named"):
                    self._define(name, value := self.draft.shared(value, name.symbol))
            return value
        if [item.text for item in head.items[:2]] == ["_", "divisible"]:
            divisor = head.parts(3, "(_ divisible 2)")[2]
            if divisor.kind != "word" or not re.fullmatch("[1-9][0-9]*", divisor.text):
                raise divisor.error("a positive whole number belongs here", "write (_ divisible 2)")
            operand = term.parts(2, "((_ divisible 2) n)")[1]
            dividend = require((yield operand, scope), "int", operand)
            remainder = self._operators.division("int", dividend, self._leaf(divisor, {}), head)[1]
            return self.draft.form("{} = 0", "bool", remainder)
        if head.kind == "list" or scope.get(head.symbol) or not (head.text in SIGNATURES or head.text in self._macros):
            raise _unsupported(head)
        operands = []
        for operand in written:
            operands.append((yield operand, scope))
        if head.text in SIGNATURES:
            return self._operators.apply(term, operands)
        return (yield from self._call(term, operands))

    def _leaf(self, term: Expression, scope: _Locals) -> Phrase:
        if term.kind != "string" and not (term.kind == "word" and term.text[0].isdigit()):
            if meanings := scope.get(term.text):
                return meanings[-1]
            if term.text in self._constants:
                return self._constants[term.text]
        if term.kind == "word" and (number := _NUMBER.fullmatch(term.text)):
            if len(term.text) > MAX_DIGITS:
                raise term.error(f"this number has more than {MAX_DIGITS} digits", "write it as a product")
            value = Phrase(number[2], "real" if number[3] else "int")
            return self.draft.form("-{}", value.sort, value) if number[1] else value
        nearest = get_close_matches(term.text[:100], list(self._constants)[:500], n=1)
        hint = f"did you mean `{nearest[0]}`?" if nearest else f"declare it first; {_SCOPE}"
        raise term.error(f"`{term.text[:100]}` is not a declared constant or a decimal number", hint)

    def _let(self, term: Expression, scope: _Locals) -> _Translating:
        _, bindings, body = term.parts(3, "(let ((x …)) …)")
        values = {}
        for name, written in _pairs(bindings.parts(None, "((x …))"), "(x …)").items():
            values[name] = self.draft.shared((yield written, scope), name)
        for name, value in values.items():
            scope.setdefault(name, []).append(value)
        result = yield body, scope
        for name in values:
            scope[name].pop()
        return result

    def _call(self, term: Expression, operands: Sequence[Phrase]) -> _Translating:
        head, *written = term.items
        macro = self._macros[head.text]
        if len(operands) != len(macro.parameters):
            raise head.error(f"`{head.text}` has {len(macro.parameters)} parameter(s)", "check the brackets")
        arguments = tuple(
            self.draft.shared(require(operand, sort, where))._replace(sort=sort)
            for operand, sort, where in zip(operands, macro.parameters.values(), written, strict=True)
        )
        if head.text in self._unfolding:
            raise head.error(f"`{head.text}` calls itself", "recursive definitions are not supported")
        if arguments not in macro.calls:
            self._unfolding.add(head.text)
            value = yield macro.body, {name: [a] for name, a in zip(macro.parameters, arguments, strict=True)}
            value = self.draft.shared(require(value, macro.sort, macro.body), head.text)
            macro.calls[arguments] = value._replace(sort=macro.sort)
            self._unfolding.remove(head.text)
        return macro.calls[arguments]


def _pairs(items: Sequence[Expression], form: str) -> dict[str, Expression]:
    pairs: dict[str, Expression] = {}
    for name, value in (item.parts(2, form) for item in items):
        if pairs.setdefault(name.symbol, value) is not value:
            raise name.error(f"`{name.text}` is bound twice", "rename one of them")
    return pairs


def _name_of(written: Expression) -> str:
    """Of a sort or an operator, which may have indices."""
    return next((item.text for item in written.items if item.text != "_"), written.text)[:100]


def _sort(written: Expression) -> Sort:
    if written.kind == "list" or written.text not in _SORTS:
        raise written.error(f"the sort `{_name_of(written)}` is not supported", _SCOPE)
    return _SORTS[written.text]


def _unsupported(head: Expression) -> InputError:
    return head.error(
        f"`{_name_of(head)}` is not a supported or defined function", f"{_SCOPE}; a .claims file can say more"
    )
