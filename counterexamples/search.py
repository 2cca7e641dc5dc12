"""The way in to the search for counterexamples."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from pkgutil import iter_modules
from typing import Final, NamedTuple

from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.numeric.evaluator import quietly
from lemmacheck.checkers.numeric.guesses import nested_quantifiers
from lemmacheck.claims import syntax
from lemmacheck.claims.core.terms import not_
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering import sets
from lemmacheck.claims.lowering.statement import Statement
from lemmacheck.claims.lowering.values import Array
from lemmacheck.claims.syntax.printing import show
from lemmacheck.counterexamples import subjects
from lemmacheck.counterexamples.functions.search import FamilySearch
from lemmacheck.counterexamples.numeric.objective import is_table
from lemmacheck.counterexamples.numeric.parametrisations import semidefinite, steepest
from lemmacheck.counterexamples.numeric.polynomial import plain_model
from lemmacheck.counterexamples.numeric.search import Hunt
from lemmacheck.counterexamples.numeric.tally import summary
from lemmacheck.counterexamples.numeric.templates import (
    Instance,
    Template,
    elementary_templates,
    formula_templates,
    infinite_templates,
    small_integers,
)
from lemmacheck.counterexamples.structures.search import Structures
from lemmacheck.counterexamples.witness.confirming import Counterexample, Miss, confirm, meets_hypotheses
from lemmacheck.counterexamples.witness.herbrand import is_about_weights

__all__ = ["Counterexample", "Search"]

#: By effort: the seconds that the provers get for one witness that evaluation cannot confirm.
_PROOF_SECONDS: Final = (0.25, 1.0, 3.0)
#: By effort: how many choices of sizes are tried, if the statement only has a meaning at literal ones.
_LITERAL_SIZES: Final = (2, 6, 15)
_REPHRASING_SECONDS: Final = 1.5
_LINE: Final = 80
_SUBJECTS: Final = [import_module(module.name) for module in iter_modules(subjects.__path__, f"{subjects.__name__}.")]


class _Proposal(NamedTuple):
    witness: Mapping[str, str]
    verdict: str | None


class _Family:
    """The search among the inputs in which some names have the values of templates."""

    def __init__(self, problem: syntax.Problem, templates: Mapping[str, Template]) -> None:
        self.instance = Instance(problem, templates)
        statement = self.instance.statement
        is_searchable = all(is_table(given.domain) for given in statement.givens.values() if given.variables)
        self.hunt = Hunt(statement) if is_searchable and not statement.unsupported else None


class Search:
    """Looks for an input at which a claim is false or has no value. Whatever it returns, the kernel has certified."""

    def __init__(self, problem: syntax.Problem, statement: Statement) -> None:
        self.problem, self._statement = problem, statement
        self._structures = Structures(statement)
        self._catalogue = FamilySearch(problem, statement, self.among)
        self._families: dict[str, _Family | None] = {}
        #: For each witness that came to nothing: the highest effort that it got, or 3 if it is no counterexample.
        self._tried: dict[tuple[str, ...], int] = {}
        self._tried_examples: set[tuple[str, int]] = set()
        self._undecided: list[_Proposal] = []
        self._insisted: list[_Proposal] = []
        self._has_example = self._clause_is_undecided = self._is_proved = False
        #: Why the claim's own `witness` clause is no counterexample.
        self.witness_failure = ""
        self._limit, self._budget = "", Budget.of(0, 0)

    @property
    def assumptions_met(self) -> bool:
        """Whether some input was found that meets all the hypotheses beyond doubt."""
        met = self._has_example or self._structures.assumptions_met
        return met or any(hunt.tally.assumptions_met for hunt in self._hunts())

    @property
    def needs_long_turns(self) -> bool:
        return self._catalogue.needs_long_turns

    @property
    def learned(self) -> dict[str, str]:
        """What there is to say if nothing was found: sentences, by topic."""
        learned = summary([hunt.tally for hunt in self._hunts()])
        if self._limit:
            learned["language"] = self._limit
        if self._clause_is_undecided:
            learned["witness"] = "The `witness` given could be neither confirmed nor ruled out."
        likely = [proposal.witness for proposal in self._undecided if proposal.verdict and proposal.witness]
        # A grid's guess at a quantifier is wrong too often to be passed on.
        if likely and not any(nested_quantifiers(stage.formula) for stage in self._statement.stages):
            values = ", ".join(f"{name} = {value}" for name, value in likely[0].items())
            learned["suspect"] = (
                f"Rough numerical estimates pointed to {values}, which was neither confirmed nor ruled out."
            )
        return learned

    def run(self, budget: Budget) -> Counterexample | None:
        """Searches on from where the last call stopped, with as much work as the budget's effort stands for."""
        if not any(stage.role == "show" for stage in self._statement.stages):
            return None
        self._budget, patience = budget, min(budget.seconds_left, _REPHRASING_SECONDS)
        with suppress(OutOfTime), quietly():
            found = next(filter(None, self._attempts(budget)), None)
            return found and self._on_one_line(found, Budget.of(patience, 1))
        return None

    def at_once(self, budget: Budget) -> Counterexample | None:
        """What is quicker to try than any proof."""
        with suppress(OutOfTime):
            witness = None if self.problem.claim.witness else plain_model(self._statement, budget)
            return self.at(witness, budget.at(0)) if witness else None
        return None

    def among(self, templates: Mapping[str, Template], budget: Budget, share: float = 1.0) -> Counterexample | None:
        """Searches the inputs in which some names have the values of templates, with a share of the usual work.

        A later call with equal templates goes on where this one stopped. Raises OutOfTime.
        """
        family = self._family(templates)
        if family is None or family.hunt is None:
            return None
        with quietly():
            for witnesses, target, doubtful in family.hunt.candidates(budget, share):
                before = target.stage if target.verdict == "ill-defined" else None
                proposals = (_Proposal(family.instance.witness(found, before), target.verdict) for found in witnesses)
                # A clear hit may take the time of the searches after this one.
                proofs = budget if doubtful else max(budget, self._budget, key=lambda own: own.seconds_left)
                if counterexample := self._first_confirmed(proposals, proofs, worth_telling=not doubtful):
                    return counterexample
        return None

    def at(self, witness: Mapping[str, str], budget: Budget) -> Counterexample | None:
        """Tries to confirm one witness, unless it has had this much effort before."""
        return self._first_confirmed([_Proposal(witness, None)], budget, worth_telling=False)

    def insist(self, seconds: float) -> Counterexample | None:
        """Gives the next clear hit that is still undecided that much time, beyond the budget. Once for each effort."""
        waiting = [p for p in self._undecided if self._tried[tuple(p.witness.values())] < 3]
        if not waiting or len(self._insisted) > self._budget.effort:
            return None
        self._insisted.append(proposal := min(waiting, key=self._insisted.count))
        del self._tried[tuple(proposal.witness.values())]
        result = self._confirm(proposal, Budget.of(seconds, min(self._insisted.count(proposal), 2)), seconds)
        return result if isinstance(result, Counterexample) else None

    def _attempts(self, budget: Budget) -> Iterator[Counterexample | None]:
        if self.problem.claim.witness and not self.problem.claim.family:
            yield self._check_clause(budget)
        # With nothing to choose, there is no other search to leave time for.
        share, most = (0.3, 0.0) if self._statement.variables else (1, budget.seconds_left)
        for proposal in self._undecided[:2]:
            if isinstance(result := self._confirm(proposal, budget.share(share), most), Counterexample):
                yield result
        for subject in _SUBJECTS:
            with suppress(OutOfTime):
                yield from subject.attempts(self, self._statement, budget.share(0.7))
        if budget.effort:
            self._prove_example(budget.share(0.15))
        if self._statement.unsupported or self._statement.lowering.has_grids:
            sizes = small_integers(self._statement, _LITERAL_SIZES[budget.effort])
            yield from self._in_turn([(templates, 0.2) for templates in sizes], budget)
            if self._statement.unsupported:
                return
        for values, share in self._structures.suggestions(budget):
            if values.keys() == self._statement.givens.keys():
                yield self.at({name: values[name] for name in self._statement.givens}, budget)
            else:
                yield self.among({name: Template(text) for name, text in values.items()}, budget, share)
        if self._structures.covers_everything:
            return
        if budget.effort:
            yield from self._in_turn([(templates, 0.5) for templates in steepest(self._statement)], budget.share(0.4))
        # Weights are fitted to numbers much sooner than the catalogue has laid a grid over them.
        is_fitted = is_about_weights(not_(self._statement.conclusion)) and not self._catalogue.needs_long_turns
        if not is_fitted and not self._is_proved:
            yield self._catalogue.run(budget)
        yield from self._in_turn(self._plain_families(budget.effort), budget)
        if is_fitted and not self._is_proved:
            yield self._catalogue.run(budget)
        if not budget.effort:
            self._prove_example(budget)

    def look_for_example(self, budget: Budget) -> None:
        """For a claim that is proved. It stops at the first input that meets the hypotheses."""
        self._is_proved = True
        if not self._families:
            self._budget = budget.share(0.7, 0)
            with suppress(OutOfTime), quietly():
                for _ in self._attempts(self._budget):
                    self._prove_example(budget.at(1))
                    if self.assumptions_met:
                        return
        self._prove_example(budget.at(1))

    def _prove_example(self, budget: Budget) -> None:
        """Where floats could not be sure, tries to prove that some input tried so far meets the hypotheses."""
        if not self.assumptions_met:
            families = [(family.instance, family.hunt) for family in self._families.values() if family and family.hunt]
            with quietly():
                inputs = [instance.witness(found) for instance, hunt in families[:8] for found in hunt.tally.examples()]
            plainest = sorted({str(values): values for values in inputs}.items(), key=lambda item: len(item[0]))[:3]
            for text, values in plainest:
                if not self._has_example and (text, budget.effort) not in self._tried_examples:
                    self._tried_examples.add((text, budget.effort))
                    self._has_example = meets_hypotheses(self.problem, values, budget.share(0.5))

    def example(self, values: Mapping[str, str], budget: Budget) -> None:
        """Tries to prove that a subject's input meets the hypotheses."""
        self._has_example = self.assumptions_met or meets_hypotheses(self.problem, values, budget.at(1))

    def _plain_families(self, effort: int) -> list[tuple[dict[str, Template], float]]:
        """Each with its share of the usual work."""
        statement = self._statement
        functions = list(elementary_templates(statement))
        families = [({}, 0.9 if functions else 1.0), *((templates, 0.4) for templates in functions)]
        families += [(templates, 0.8) for templates in semidefinite(statement) if effort]
        if effort == 2 and not functions:
            families += [(templates, 0.08) for templates in formula_templates(statement, statement.givens)]
        ends = list(infinite_templates(statement))
        families = [({**templates, **end}, share / len(ends)) for templates, share in families for end in ends]
        return [
            (templates, share) for templates, share in families if (family := self._family(templates)) and family.hunt
        ]

    def _in_turn(
        self, families: Sequence[tuple[Mapping[str, Template], float]], budget: Budget
    ) -> Iterator[Counterexample | None]:
        """None of them may take the time of those after it."""
        for position, (templates, share) in enumerate(families):
            with suppress(OutOfTime):
                yield self.among(templates, budget.share(share / sum(later for _, later in families[position:])), share)

    def _on_one_line(self, found: Counterexample, budget: Budget) -> Counterexample:
        """A larger witness that follows a formula is easier to check than a long list."""
        long = [name for name, text in found.witness.items() if len(text) > _LINE]
        with suppress(OutOfTime):
            for templates in formula_templates(self._statement, long) if not self.problem.claim.witness else ():
                other = self.among(templates, budget, 0.7)
                if other and len(str(other.witness)) < len(str(found.witness)):
                    return other
        return found

    def _family(self, templates: Mapping[str, Template]) -> _Family | None:
        if (key := repr(templates)) not in self._families:
            try:
                self._families[key] = _Family(self.problem, templates)
            except InputError:
                self._families[key] = None
        return self._families[key]

    def _hunts(self) -> list[Hunt]:
        return [family.hunt for family in self._families.values() if family and family.hunt]

    def _confirm(self, proposal: _Proposal, budget: Budget, most: float = 0) -> Counterexample | Miss | None:
        """None if it has had this much effort before, or cannot be one."""
        if self._tried.get(key := tuple(proposal.witness.values()), -1) >= budget.effort or self._is_proved:
            return None
        seconds = min(most or _PROOF_SECONDS[budget.effort], budget.seconds_left)
        result = confirm(self.problem, proposal.witness, Budget.of(seconds, budget.effort), proposal.verdict)
        self._tried[key] = 3 if isinstance(result, Miss) and result.final else budget.effort
        self._limit = self._limit or (result.limit if isinstance(result, Miss) else "")
        return result

    def _first_confirmed(
        self, proposals: Iterable[_Proposal], budget: Budget, worth_telling: bool
    ) -> Counterexample | None:
        """The proposals are alike, so once the provers have failed on one, they are spared the others."""
        for proposal in proposals:
            result = self._confirm(proposal, budget)
            if isinstance(result, Counterexample):
                return result
            if result is not None and not result.final and worth_telling and proposal not in self._undecided:
                self._undecided.append(proposal)
            if self._tried.get(tuple(proposal.witness.values()), 0) < 3:
                break
        return None

    # The `witness` clause

    def _check_clause(self, budget: Budget) -> Counterexample | None:
        values = {**self._implied_sizes(), **{let.name: show(let.value) for let in self.problem.claim.witness}}
        missing = [name for name in self._statement.givens if name not in values]
        if not missing:
            witness = {name: values[name] for name in self._statement.givens}
            # Its author is most likely right, and then any time that the provers get first is wasted.
            generous = Budget.of(budget.seconds_left * (1 if budget.effort else 2), max(budget.effort, 1))
            result = self._confirm(_Proposal(witness, None), generous, _PROOF_SECONDS[-1])
            if result is not None:
                self._note(result)
            return result if isinstance(result, Counterexample) else None
        fixed = {name: Template(text) for name, text in values.items()}
        family = self._family(fixed)
        rest = elementary_templates(family.instance.statement) if family else ()
        for templates in (fixed, *({**fixed, **more} for more in rest)):
            if counterexample := self.among(templates, budget, 0.3):
                self._note(counterexample)
                return counterexample
        partial = confirm(self.problem, values, Budget.of(min(_PROOF_SECONDS[0], budget.seconds_left), 0))
        if isinstance(partial, Miss) and not partial.final and not set(missing) <= self._statement.moving:
            partial = Miss(f"no values of {', '.join(missing)} were found that complete it")
        self._note(partial)
        return partial if isinstance(partial, Counterexample) else None

    def _note(self, result: Counterexample | Miss) -> None:
        """A witness that the provers cannot judge has not failed."""
        self.witness_failure = result.reason if isinstance(result, Miss) and result.final else ""
        self._clause_is_undecided = isinstance(result, Miss) and not result.final

    def _implied_sizes(self) -> dict[str, str]:
        """The sizes that the arrays of a witness give away."""
        lowering, sizes = self._statement.lowering, {}
        for let in self.problem.claim.witness:
            domain = sets.unrestricted(self._statement.givens[let.name].domain)
            if isinstance(domain, sets.Arrays):
                with suppress(InputError), lowering.captured():
                    value = lowering.lower(let.value, self._statement.stages[-1].scope)
                    for size, length in zip(
                        domain.shape, value.shape if isinstance(value, Array) else (), strict=False
                    ):
                        if size.op == "var" and length.op == "num":
                            sizes[size.data] = str(length.data)
        return sizes
