"""What SMT-LIB's arithmetic and logic mean in the claim language.

There, division is total: x/0 is some function of x, of which nothing else is known, and so are `div` and `mod` by 0.
Each quotient becomes a given name with the conditions that define it, so no term of the claim can lack a value.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import combinations
from typing import Final

from lemmacheck.claims.smtlib.draft import Draft, Phrase, Sort
from lemmacheck.claims.smtlib.expressions import Expression

#: The sorts that all operands must have (an integer is a real), and the fewest and the most operands.
SIGNATURES: Final[dict[str, tuple[Sort | None, int, int | None]]] = {
    "not": ("bool", 1, 1),
    **dict.fromkeys(["and", "or"], ("bool", 1, None)),
    **dict.fromkeys(["=>", "xor"], ("bool", 2, None)),
    **dict.fromkeys(["=", "distinct"], (None, 2, None)),
    "ite": (None, 3, 3),
    **dict.fromkeys(["+", "-", "*"], ("real", 1, None)),
    **dict.fromkeys(["/", "<", "<=", ">", ">="], ("real", 2, None)),
    **dict.fromkeys(["abs", "to_real", "to_int", "is_int"], ("real", 1, 1)),
    "div": ("int", 2, None),
    "mod": ("int", 2, 2),
}
#: Of `distinct`, and of divisions by terms: each pair of them costs a condition.
_MAX_PAIRED: Final = 300


def require(operand: Phrase, sort: Sort, where: Expression) -> Phrase:
    if operand.sort != sort and (operand.sort, sort) != ("int", "real"):
        message = f"this is of sort {operand.sort.title()}, where {sort.title()} is needed"
        raise where.error(message, "convert it, with `to_int` or `ite`")
    return operand


def _is_nonzero_numeral(phrase: Phrase) -> bool:
    digits = phrase.text.removeprefix("(-").removesuffix(")").replace(".", "", 1)
    return digits.isdigit() and bool(digits.strip("0"))


class Operators:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        #: For each sort, the dividends and divisors so far, with their quotient and, for integers, their remainder.
        self._divisions: dict[Sort, dict[tuple[Phrase, Phrase], tuple[Phrase, ...]]] = {"real": {}, "int": {}}
        self._floors: dict[Phrase, Phrase] = {}

    def apply(self, call: Expression, operands: Sequence[Phrase]) -> Phrase:
        head, *written = call.items
        sort, fewest, most = SIGNATURES[head.text]
        if not fewest <= len(operands) <= (most or len(operands)):
            wanted = f"{fewest} operand{'s' * (fewest > 1)}{'' if most else ' or more'}"
            raise head.error(f"`{head.text}` takes {wanted}", "check the brackets")
        sort = sort or ("bool" if operands[-1].sort == "bool" else "real")
        for position, (operand, where) in enumerate(zip(operands, written, strict=True)):
            require(operand, "bool" if (head.text, position) == ("ite", 0) else sort, where)
        return self._meaning(head, operands)

    def _meaning(self, head: Expression, operands: Sequence[Phrase]) -> Phrase:
        draft, first = self._draft, operands[0]
        sorts = {operand.sort for operand in operands[head.text == "ite" :]}
        sort = sorts.pop() if len(sorts) == 1 else "real"
        match head.text:
            case "not":
                return draft.form("not {}", "bool", first)
            case "-" if len(operands) == 1:
                return draft.form("-{}", sort, first)
            case "and" | "or" | "+" | "-" | "*":
                return draft.joined(head.text, sort, *operands)
            case "=>":
                return reduce(lambda then, given: draft.form("{} implies {}", "bool", given, then), operands[::-1])
            case "xor":
                return reduce(self._unequal, operands)
            case "distinct":
                _limit_pairs(len(operands), head)
                names = map(draft.shared, operands) if len(operands) > 2 else operands
                return draft.joined("and", "bool", *(self._unequal(*pair) for pair in combinations(names, 2)))
            case "=" if sort == "bool":
                first = draft.shared(first)
                return draft.joined("and", "bool", *(draft.joined("iff", sort, first, p) for p in operands[1:]))
            case "ite":
                return draft.form("if {} then {} else {}", sort, *operands)
            case "abs":
                return draft.form("abs({})", sort, first)
            case "to_real":
                return first._replace(sort="real")
            case "to_int":
                return self._floor(first)
            case "is_int":
                return draft.form("{} = {}", "bool", self._floor(first), draft.shared(first))
            case "/":
                return reduce(lambda above, below: self._real_quotient(above, below, head), operands)
            case "div":
                return reduce(lambda above, below: self.division("int", above, below, head)[0], operands)
            case "mod":
                return self.division("int", first, operands[1], head)[1]
        return draft.joined(head.text, "bool", *operands)

    def _unequal(self, left: Phrase, right: Phrase) -> Phrase:
        return self._draft.form("not ({} iff {})" if left.sort == "bool" else "{} != {}", "bool", left, right)

    def _floor(self, x: Phrase) -> Phrase:
        if (x := self._draft.shared(x)) not in self._floors:
            self._floors[x] = whole = self._draft.given("whole", "int")
            self._draft.definitions.append(self._draft.form("{0} <= {1} < {0} + 1", "bool", whole, x))
        return self._floors[x]

    def _real_quotient(self, above: Phrase, below: Phrase, where: Expression) -> Phrase:
        if _is_nonzero_numeral(below):
            return self._draft.form("{} / {}", "real", above, below)
        return self.division("real", above, below, where)[0]

    def division(self, sort: Sort, above: Phrase, below: Phrase, where: Expression) -> tuple[Phrase, ...]:
        draft, earlier = self._draft, self._divisions[sort]
        above, below = draft.shared(above), below if _is_nonzero_numeral(below) else draft.shared(below)
        if (above, below) in earlier:
            return earlier[above, below]
        results = tuple(draft.given(name, sort) for name in ["quotient", "remainder"][: 1 + (sort == "int")])
        meaning = "{0} = {1} * {2} + {3} and 0 <= {3} < abs({1})" if sort == "int" else "{0} = {1} * {2}"
        draft.definitions.append(draft.form(f"{{1}} = 0 or ({meaning})", "bool", above, below, *results))
        if not _is_nonzero_numeral(below):
            doubtful = [pair for pair in earlier if not _is_nonzero_numeral(pair[1])]
            _limit_pairs(len(doubtful), where)
            for pair in doubtful:
                same = (draft.form("{} = {}", "bool", *both) for both in zip(results, earlier[pair], strict=True))
                template = "{0} = {2} and {1} = 0 and {3} = 0 implies {4}"
                agree = draft.joined("and", "bool", *same)
                draft.definitions.append(draft.form(template, "bool", above, below, *pair, agree))
        earlier[above, below] = results
        return results


def _limit_pairs(count: int, where: Expression) -> None:
    if count > _MAX_PAIRED:
        raise where.error(
            f"this `{where.text}` would relate more than {_MAX_PAIRED} terms in pairs", "split the problem"
        )
