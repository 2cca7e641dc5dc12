"""What a run has reached, of the language, the provers, the kernel and the library."""

from lemmacheck.checkers import proving  # noqa: F401 (these three register the rules)
from lemmacheck.checkers.calculus import formula_rules, function_rules  # noqa: F401
from lemmacheck.checkers.elementary import rules  # noqa: F401
from lemmacheck.checkers.engine import registry
from lemmacheck.checkers.engine.search import Search
from lemmacheck.checkers.kernel import library
from lemmacheck.checkers.kernel.extensions import EXTENSION_OF
from lemmacheck.checkers.kernel.theorem import RULES
from lemmacheck.claims import syntax
from lemmacheck.claims.syntax import builtins
from lemmacheck.claims.syntax.grammar import BINARY_LEVELS, BINDERS
from lemmacheck.claims.syntax.traversal import walk

KERNEL_RULES = frozenset([*RULES, *EXTENSION_OF])
_NODES = [kind for base in (syntax.Expr, syntax.Domain, syntax.Clause) for kind in base.__subclasses__()]
LANGUAGE = frozenset(
    [
        *(builtins.NAMES - set(BINDERS)),
        *("sum", "prod", "max", "min", "inf"),
        *(f"{kind} for" for kind in BINDERS),
        *(f"is {name}" for name in builtins.PROPERTIES),
        *(kind.__name__ for kind in (*_NODES, syntax.WholeAxis, syntax.Definition)),
        *BINARY_LEVELS,
        *("·", "×", "not", "forall", "exists", "->", "O", "o", "Omega", "Theta", "≲", "≳"),
    ]
)
#: Pairs of a heading and a name. A log has each just once for each process.
_seen, _unlogged = set(), []


def possible():
    """Under each heading, all that could be reached."""
    provers = {rule.name for rule in registry.RULES.values()}
    return {
        "parts of the language": LANGUAGE,
        "prover rules tried": provers,
        "prover rules that succeeded": provers,
        "kernel rules in accepted proofs": KERNEL_RULES,
        "kernel rules given a damaged call": KERNEL_RULES,
        "facts cited in accepted proofs": set(library.sources()),
        "axioms cited in accepted proofs": set(filter(library.is_axiom, library.sources())),
    }


def note(heading, name):
    if (heading, name) not in _seen:
        _seen.add((heading, name))
        _unlogged.append((heading, name))


def news():
    found = {}
    while _unlogged:
        heading, name = _unlogged.pop()
        found.setdefault(heading, []).append(name)
    return found


def _words(node):
    yield type(node).__name__
    match node:
        case syntax.Name(word) | syntax.NamedDomain(word) | syntax.Unary(word) | syntax.Quantifier(word):
            yield word
        case syntax.Limit(kind=word) | syntax.Rate(relation=word):
            yield word
        case syntax.Binary(operator):
            yield node.sign or operator
        case syntax.Binder(kind):
            yield f"{kind} for"
        case syntax.Property(name=name):
            yield f"is {name}"


def parts_of(problem):
    roots = (*problem.definitions.values(), *problem.claim.clauses)
    return LANGUAGE & {word for root in roots for node in walk(root) for word in _words(node)}


def note_claim(problem):
    for part in parts_of(problem):
        note("parts of the language", part)


def note_proof(certificate):
    for rule, *arguments in (step for part in (*certificate["lemmas"], certificate) for step in part.get("steps", ())):
        note("kernel rules in accepted proofs", rule)
        if rule == "fact":
            note("facts cited in accepted proofs", arguments[0])
            if library.is_axiom(arguments[0]):
                note("axioms cited in accepted proofs", arguments[0])


def watch_the_provers():
    """For good, so only in a forked process. The search hands every rule to `apply`, but the normalising ones."""
    apply = Search.apply

    def watched(search, rule, goal):
        note("prover rules tried", rule.name)
        if proof := apply(search, rule, goal):
            note("prover rules that succeeded", rule.name)
        return proof

    def normalising(name, steps):
        def watched_steps(goal):
            note("prover rules tried", name)
            for step in steps(goal):
                note("prover rules that succeeded", name)
                yield step

        return watched_steps

    Search.apply = watched
    for rule in registry.RULES.values():
        if rule.kind == "normalising":
            object.__setattr__(rule, "steps", normalising(rule.name, rule.steps))
