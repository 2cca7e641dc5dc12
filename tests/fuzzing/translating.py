"""Asks cvc5 whether a scalar claim can fail. The translation starts from the syntax tree, definedness included."""

from itertools import compress, pairwise

import cvc5

from lemmacheck.claims import syntax
from lemmacheck.claims.syntax.reading.problems import in_statement

_WORK = 4000
_FUNCTIONS = {
    ("abs", 1): "(ite (< {0} 0.0) (- {0}) {0})",
    ("relu", 1): "(ite (< {0} 0.0) 0.0 {0})",
    ("leaky_relu", 2): "(ite (< {0} 0.0) (* {1} {0}) {0})",
    ("sign", 1): "(ite (< {0} 0.0) (- 1.0) (ite (> {0} 0.0) 1.0 0.0))",
    ("max", 2): "(ite (< {0} {1}) {1} {0})",
    ("min", 2): "(ite (< {0} {1}) {0} {1})",
    ("floor", 1): "(to_real (to_int {0}))",
    ("ceil", 1): "(- (to_real (to_int (- {0}))))",
    ("indicator", 1): "(ite {0} 1.0 0.0)",
}


class Unreadable(Exception):
    """The claim is outside what is translated."""


def _all(*parts):
    return f"(and true true {' '.join(parts)})"


def _membership(x, domain, scope):
    """That x is in the domain, and that the domain has a value."""
    match domain:
        case syntax.NamedDomain("real" | "int" | "nat" | "size" as name):
            low = {"nat": f"(>= {x} 0.0)", "size": f"(>= {x} 1.0)"}.get(name, "")
            return _all(f"(is_int {x})" * (name != "real"), low), "true"
        case syntax.FiniteSet(items):
            values, needs = zip(*(_translate(item, scope) for item in items), strict=True)
            return f"(or false {' '.join(f'(= {x} {value})' for value in values)})", _all(*needs)
        case syntax.Interval(low, high) | syntax.Range(low, high):
            parts, needs = [f"(is_int {x})"] * isinstance(domain, syntax.Range), []
            for end, relation, closed in ((low, "<", "low_closed"), (high, ">", "high_closed")):
                if end != (syntax.Name("inf") if relation == ">" else syntax.Unary("-", syntax.Name("inf"))):
                    value, need = _translate(end, scope)
                    parts.append(f"({relation}{'=' * getattr(domain, closed, True)} {value} {x})")
                    needs.append(need)
            return _all(*parts), _all(*needs)
    raise Unreadable


def _translate(node, scope):
    """The value, and the condition for having one."""
    match node:
        case syntax.Number(value):
            return f"(/ {value.numerator}.0 {value.denominator}.0)", "true"
        case syntax.Name(name) if name in scope:
            return scope[name], "true"
        case syntax.Unary(operator, operand):
            value, need = _translate(operand, scope)
            return f"({operator} {value})", need
        case syntax.Binary("^", base, syntax.Number(times)) if times.denominator == 1 and times < 5:
            value, need = _translate(base, scope)
            return f"(* 1.0 1.0 {' '.join([value] * int(times))})", need
        case syntax.Binary(operator, left, right) if operator not in "^@":
            (a, first), (b, second) = _translate(left, scope), _translate(right, scope)
            guard = {"and": a, "implies": a, "or": f"(not {a})"}.get(operator, "true")
            need = _all(first, f"(=> {guard} {second})", f"(distinct {b} 0.0)" * (operator == "/"))
            return f"({ {'implies': '=>', 'iff': '='}.get(operator, operator) } {a} {b})", need
        case syntax.Comparison(operands, relations):
            values, needs = zip(*(_translate(operand, scope) for operand in operands), strict=True)
            links = zip(relations, pairwise(values), strict=True)
            return _all(*(f"({r.replace('!=', 'distinct')} {a} {b})" for r, (a, b) in links)), _all(*needs)
        case syntax.Member(element, domain):
            value, need = _translate(element, scope)
            member, more = _membership(value, domain, scope)
            return member, _all(need, more)
        case syntax.Conditional(condition, then, otherwise):
            (c, first), (a, second), (b, third) = (_translate(part, scope) for part in (condition, then, otherwise))
            return f"(ite {c} {a} {b})", _all(first, f"(ite {c} {second} {third})")
        case syntax.Call(syntax.Name(name), arguments) if (name, len(arguments)) in _FUNCTIONS and name not in scope:
            values, needs = zip(*(_translate(argument, scope) for argument in arguments), strict=True)
            return _FUNCTIONS[name, len(arguments)].format(*values), _all(*needs)
        case syntax.Quantifier(kind, (binding,), body):
            x = f"q{id(node)}"
            (member, first), (holds, second) = (
                _membership(x, binding.domain, scope),
                _translate(body, {**scope, binding.name: x}),
            )
            every, some = f"(forall (({x} Real)) (=> {member}", f"(exists (({x} Real)) (and {member}"
            if kind == "forall":
                return f"{every} {holds}))", _all(first, f"{every} {second}))")
            # Members at which the body has no value are passed over, unless all are such.
            return f"{some} {second} {holds}))", _all(first, f"(or {every} {second})) {some} {second})))")
    raise Unreadable


def script(problem):
    """Satisfiable just if the claim is false, or has no value, at some input."""
    if problem.definitions:
        raise Unreadable
    scope, stages, declarations = {}, [], ""
    for clause in compress(problem.claim.clauses, in_statement(problem.claim.clauses)):
        if isinstance(clause, syntax.Given):
            for binding in clause.bindings:
                declarations += f"(declare-const v{len(stages)} Real)"
                stages.append(("=>", *_membership(f"v{len(stages)}", binding.domain, scope)))
                scope[binding.name] = f"v{len(stages) - 1}"
        elif isinstance(clause, syntax.Let):
            scope[clause.name], need = _translate(clause.value, scope)
            if "distinct" in need:  # Which clause answers for that depends on those below.
                raise Unreadable
        else:
            stages.append(("and" if isinstance(clause, syntax.Show) else "=>", *_translate(clause.proposition, scope)))
    holds = "true"
    for connective, formula, need in reversed(stages):
        holds = f"(and {need} ({connective} {formula} {holds}))"
    return f"(set-logic ALL){declarations}(assert (not {holds}))"


def holds(problem):
    """Whether the claim has a value and is true at every input, or None if cvc5 does not say."""
    try:
        text = script(problem)
    except Unreadable:
        return None
    solver = cvc5.Solver(cvc5.TermManager())
    solver.setOption("rlimit-per", str(_WORK))
    solver.setOption("tlimit-per", "200")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "claim")
    while not (command := parser.nextCommand()).isNull():
        command.invoke(solver, parser.getSymbolManager())
    answer = solver.checkSat()
    return None if answer.isUnknown() else answer.isUnsat()
