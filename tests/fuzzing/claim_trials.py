"""One claim against everything: the provers, the refuters, the interpreter, cvc5, and damage to its certificate."""

from contextlib import suppress

from fuzzing import reach, translating
from fuzzing.generating import FILE, random_claim
from fuzzing.inputs import NO_VALUE
from fuzzing.mutating import mutant, variant, whole_text
from fuzzing.trials import SAMPLES, Trial
from lemmacheck.checkers.budget import Budget, OutOfTime
from lemmacheck.checkers.certifying import certify
from lemmacheck.checkers.kernel import Rejected, rules
from lemmacheck.checkers.kernel.evaluation import decide
from lemmacheck.checkers.polynomial.lifting import lift
from lemmacheck.checkers.proving import prove
from lemmacheck.claims.core.signature import Arrow
from lemmacheck.claims.core.terms import function, substitute
from lemmacheck.claims.errors import InputError
from lemmacheck.claims.lowering.sets import unrestricted
from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.lowering.values import Array, Complex, Function
from lemmacheck.claims.syntax.reading import parse_expression, parse_problem
from lemmacheck.claims.theories.graphs import Graph
from lemmacheck.claims.theories.groups import Groups
from lemmacheck.counterexamples.search import Search
from lemmacheck.run.steps import derive_steps
from lemmacheck.workers.jobs import Job, Premise
from lemmacheck.workers.premises import Proof

#: Seconds for the provers and for the refuters each, the effort, and how many claims in a thousand get them.
BUDGETS = {(0.012, 0): 945, (0.06, 0): 50, (0.4, 1): 5}
#: For a mutant that may be true: the provers' seconds at each effort. The refuters get a small budget.
EFFORTS = (0.7, 0.6, 0.3)
_MUTANT_SHARE = 0.06
#: Of the claims whose verdict the interpreter bears out, those that the opposite search gets too.
_CROSSED_SHARE = 0.2
_SLIPPED_SHARE = 0.15
_DAMAGES = 2


def _draw(trial, seeds, confusion):
    """A claim that has a meaning, with its family."""
    random = trial.random
    is_mutant = random.random() < _MUTANT_SHARE and seeds
    while True:
        with suppress(InputError):
            if is_mutant:
                family, problem = "mutants", mutant(random.choice(seeds)().problem, random)
            else:
                family, text = random_claim(random, confusion)
                trial.concern(text)
                problem = parse_problem(text, FILE)
            statement = lower(problem)
            if any(stage.role == "show" for stage in statement.stages):
                return family, problem, statement


class ClaimTrial(Trial):
    def run(self, seeds, confusion=0.0):
        with self.catching("reading a claim"):
            family, problem, statement = _draw(self, seeds, confusion)
            seconds, effort = self.random.choices(list(BUDGETS), list(BUDGETS.values()))[0]
            self.examine(family, problem, statement, seconds, effort)

    def examine(self, family, problem, statement, seconds, effort):
        self.concern(whole_text(problem))
        self.counts.update(["claims", f"family: {family}"])
        reach.note_claim(problem)
        runs = self.runs(problem, SAMPLES if statement.givens else 1)
        self._compare_meanings(problem, statement, runs)
        found, is_false = [], any(run.rules_out("proved") for run in runs)
        is_crossed = self.random.random() < _CROSSED_SHARE
        with self.catching("proving"), suppress(Rejected):
            if (is_crossed or not is_false) and not statement.unsupported:
                found.append(self._proof(problem, statement, Budget.of(seconds, effort), is_false))
        # The provers look at samples first, so they seldom offer the kernel a false step. This does not look.
        with self.catching("normalising"), suppress(Rejected):
            if not any(found):
                found.append(certify(problem, "proved", rules.tautology(statement.proved(), [])).certificate)
        with self.catching("refuting"):
            if is_false or is_crossed or not any(run.complete and run.is_clear for run in runs):
                counterexample = Search(problem, statement).run(Budget.of(seconds, effort))
                found.append(counterexample and counterexample.certified.certificate)
        if runs and all(run.stages and not run.complete for run in runs) and not statement.unsupported:
            with self.catching("proving"), suppress(Rejected):
                theorem = prove(statement.vacuous(), Budget.of(seconds / 2, effort))
                found.append(theorem and certify(problem, "vacuous", theorem).certificate)
        certificates = list(filter(None, found))
        verdicts = {certificate["verdict"].replace("conditional", "proved") for certificate in certificates}
        self.counts.update(verdicts or ["open"])
        if verdicts & {"proved", "vacuous"} and verdicts & {"refuted", "ill-defined"}:
            self.report("both proved and refuted", [c.get("witness") for c in certificates])
        elif verdicts and (opinion := self._cvc5(problem)) is not None:
            self.counts["verdicts that cvc5 decided too"] += 1
            if opinion != bool(verdicts & {"proved", "vacuous"}):
                self.report("cvc5 disagrees", verdicts)
        for certificate in certificates:
            reach.note_proof(certificate)
            self.counts["verdicts"] += 1
            self.counts["verdicts on which the interpreter had an opinion"] += self.check(problem, certificate, runs)
        for certificate in certificates * _DAMAGES:
            self.damage(certificate)

    def _cvc5(self, problem):
        with self.catching("asking cvc5"):
            return translating.holds(problem)
        return None

    def _proof(self, problem, statement, budget, _):
        premises = []
        for step in derive_steps(problem)[:3]:
            with suppress(InputError, OutOfTime):
                if certificate := self._from_premises(step.problem, lower(step.problem), premises, budget.share(0.4)):
                    premises.append(Premise(step.problem, certificate, is_step=True))
        return self._from_premises(problem, statement, premises, budget)

    @staticmethod
    def _from_premises(problem, statement, premises, budget):
        proof = Proof(Job(problem, tuple(premises)), statement)
        theorem = proof.find(statement.proved(), budget)
        return theorem and certify(problem, "proved", theorem, lemmas=proof.lemmas).certificate

    def _compare_meanings(self, problem, general, runs):
        """With no search between them: the interpreter, and the kernel's evaluation of the clauses.

        Refuters see the statement lowered at a witness and provers see it lowered in general, so both are tried.
        """
        run = next((run for run in runs if run.complete), runs[0] if runs else None)
        if run is None or (witness := run.witness()) is None:
            return
        with self.catching("evaluating"), suppress(InputError):
            at_witness = lower(problem, {name: parse_expression(text) for name, text in witness.items()})
            self._compare_clauses(at_witness, {}, run)
            if point := _point(general, at_witness):
                self._compare_clauses(general, point, run)

    def _compare_clauses(self, statement, point, run):
        for stage, expected in zip(() if statement.unsupported else statement.stages, run.stages, strict=False):
            if (defined := decide(substitute(stage.defined, point))) is None:
                return
            if not defined and not decide(substitute(stage.fault, point)):
                return
            result = decide(substitute(stage.formula, point)) if defined else NO_VALUE
            if None in (result, expected.result) or (result == NO_VALUE and expected.doubt):
                return
            self.counts["clauses evaluated both ways"] += stage.role != "given"
            if result != expected.result:
                where = f"{'in general' if point else 'at the witness'}, {run.witness()}"
                self.report("the kernel and the interpreter differ", f"{where}: {result}, not {expected}")
                return


class MutantTrial(ClaimTrial):
    """The case's number picks the seed, so that a run meets each once before it meets any twice."""

    patience = 5

    def run(self, seeds):
        with self.catching("reading a claim"):
            family, original, self._premises = seeds[self.number % len(seeds)]()
            change = mutant if self.random.random() < _SLIPPED_SHARE * (family != "facts") else variant
            for _ in range(20):
                with suppress(InputError):
                    statement = lower(problem := change(original, self.random))
                    if any(stage.role == "show" for stage in statement.stages):
                        self.examine(f"mutants of {family}", problem, statement, 0.02, 0)
                        break
            if family == "facts" and self.counts["refuted"]:
                self.report("a variant of a fact is refuted")

    def _proof(self, problem, statement, budget, is_false):
        proof = Proof(Job(problem, self._premises), statement)
        for effort, seconds in enumerate([budget.seconds_left] if is_false else EFFORTS):
            if theorem := proof.find(statement.proved(), Budget.of(seconds, effort)):
                lifted = lift(theorem, Budget.of(0.05))
                return certify(problem, "proved", lifted, lemmas=proof.lemmas).certificate
        return None


def _point(general, at_witness):
    """The values of the general statement's variables that stand for the witness, where there are such."""
    point = {}
    for name, (variables, _, domain) in general.givens.items():
        value = at_witness.givens[name].value
        if at_witness.givens[name].variables or isinstance(unrestricted(domain), Groups) or general.rates:
            break
        if isinstance(value, Complex) and isinstance(variables[0].sort, Arrow):
            break
        if isinstance(value, Function):
            with at_witness.lowering.captured():
                terms = [function([variables[0].sort.source], value.call)]
        elif isinstance(value, Array) and isinstance(variables[0].sort, Arrow):
            terms = [value.arguments[1] if isinstance(value, Graph) else value.as_term()]
        else:
            terms = domain.encode(value)
        if len(terms) != len(variables):  # A name that may be `inf` has a flag beside its number.
            break
        point.update(zip(variables, terms, strict=True))
    return point
