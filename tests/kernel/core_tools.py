"""Short ways to state a claim, and to ask the kernel's evaluator about it."""

from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.reading import parse_expression, parse_problem

NO_VALUE = "no value"
BEYOND = "no value, but only for a limit of the language"


def problem(text):
    """Semicolons part the lines, and the claim's first line follows the definitions."""
    lines = [line.strip() for line in text.split(";")]
    definitions = [line for line in lines if line.startswith("def ")]
    return parse_problem("\n".join([*definitions, "claim c", *lines[len(definitions) :]]))


def statement(text, **witness):
    lowered = lower(problem(text), {name: parse_expression(str(value)) for name, value in witness.items()})
    free = {variable for stage in lowered.stages for variable in stage.defined.free | stage.formula.free}
    assert free <= {*lowered.variables, *lowered.lowering.unknowns}, "a bound variable has escaped"
    return lowered


def shown(text):
    """A text whose last part is a bare proposition, as a claim."""
    before, semicolon, last = text.rpartition(";")
    return f"{before}{semicolon} show {last}"


def meaning(text, **witness):
    """True, False, NO_VALUE, BEYOND, "excluded" if a hypothesis fails, or None if evaluation does not tell."""
    for stage in statement(shown(text), **witness).stages:
        if (defined := decide(stage.defined)) is not True:
            return {True: NO_VALUE, False: BEYOND}.get(decide(stage.fault)) if defined is False else None
        if (holds := decide(stage.formula)) is not True:
            return "excluded" if holds is False and stage.role != "show" else holds
    return True


def formula(text):
    """The core formula of the last proposition."""
    return statement(shown(text)).conclusion
