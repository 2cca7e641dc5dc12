"""Terms as plain text, close to how the paper prints them."""

from functools import lru_cache

from lemmacheck.formats.latex.maths.terms import BINDERS, Term
from lemmacheck.formats.latex.maths.vocabulary import GREEK

_LEVELS = {"add": 1, "neg": 1, "mul": 2, "div": 2, **dict.fromkeys(BINDERS, 2), "pow": 3, "transpose": 3}
_MARKS = {"prime": "′", "star": "*", "hat": "\u0302", "tilde": "\u0303", "bar": "\u0304", "plus": "⁺", "minus": "⁻"}
_SIGNS = {"sum": "Σ", "prod": "Π", "integral": "∫", "expectation": "E", "max": "max", "min": "min"}
_FENCES = {"abs": "|{}|", "floor": "⌊{}⌋", "ceil": "⌈{}⌉"}


@lru_cache(maxsize=1 << 16)
def spell(term: Term) -> str:
    """Different terms are spelled differently, but for the font of a letter that `plain` drops."""
    args = [spell(arg) for arg in term.args]
    match term.op:
        case "symbol" | "index":
            return _symbol(term)
        case "label":
            return term.name
        case "call":
            return f"{args[0]}({', '.join(args[1:])})"
        case "opaque" | "unknown":
            texts = iter(args)
            return "".join(next(texts, "□") if character == "□" else character for character in term.name)
        case "add":
            return " + ".join(args).replace("+ -", "- ")
        case "neg":
            return f"-{_within(term.args[0], 2)}"
        case "mul":
            return " ".join(_within(arg, 3 if arg.op == "div" else 2) for arg in term.args)
        case "div":
            return f"{_within(term.args[0], 2)}/{_within(term.args[1], 3)}"
        case "pow":
            return f"{_within(term.args[0], 4)}^{_within(term.args[1], 4)}"
        case "transpose":
            return f"{_within(term.args[0], 4)}ᵀ"
        case "function":
            return _FENCES.get(term.name, f"{term.name}({{}})").format(", ".join(args))
        case "norm":
            return f"‖{args[0]}‖" + f"_{args[1]}" * bool(args[1])
        case "inner":
            return f"⟨{args[0]}, {args[1]}⟩"
        case "mean":
            return f"E{term.name}[{args[0]}]"
        case "range":
            return "..".join(args)
        case "compare" | "and" | "or":
            return f" {term.name or term.op} ".join(args)
        case "matrix" | "cases" | "interval":
            return f"[{'; '.join(args)}]"
        case "row" | "case" | "set":
            return ", ".join(args)
        case "derivative":
            return f"(d/d{args[0]} {args[2]} at {args[1]})"
        case "either" | "chance" | "order" | "let":
            return args[0]
        case "bound":
            return args[1]
        case "law":
            return f"{term.name}({', '.join(args)})"
        case "eye":
            return "I"
        case op if op in BINDERS:
            return f"{_SIGNS[op]}_({args[0]} ∈ {args[1]}) {_within(term.args[2], 2)}"
    return term.name or f"{term.op}({', '.join(args)})"


def plain(text: str) -> str:
    for font in ("bf", "cal", "scr", "frak", "bb"):
        text = text.replace(f".{font}", "")
    return text


def _within(term: Term, level: int) -> str:
    if term.op == "let":
        return _within(term.args[0], level)
    own = 2 if term.op == "number" and "/" in term.name else _LEVELS.get(term.op, 4)
    return spell(term) if own >= level else f"({spell(term)})"


def _symbol(term: Term) -> str:
    text = GREEK.get(term.stem, term.stem) + "".join(_MARKS.get(mark, f".{mark}") for mark in term.marks)
    above = ",".join(spell(arg.args[0]) for arg in term.args if arg.op == "upper")
    below = ",".join(spell(arg) for arg in term.args if arg.op != "upper").replace(" ", "")
    return text + f"^({above})" * bool(above) + (f"_{{{below}}}" if len(below) > 1 else f"_{below}" * bool(below))
