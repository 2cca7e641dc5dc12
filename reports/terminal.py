"""The findings as a person reads them at the command line: each failure once, at its cause, and a summary."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from lemmacheck.claims.errors import Place
from lemmacheck.claims.syntax import Show
from lemmacheck.claims.syntax.printing import show, show_claim
from lemmacheck.reports.findings import (
    ESTABLISHED,
    ClaimFinding,
    Consequence,
    DocumentFindings,
    ErrorFinding,
    Findings,
    FoundRepair,
    Replay,
    StepFinding,
)
from lemmacheck.reports.outcome import Evaluation, Outcome
from lemmacheck.reports.screen import Piece, Screen
from lemmacheck.reports.typesetting import plain

#: For each label, in the order of the summary: its mark, the mark in ASCII, and its colour.
_LOOKS = {
    "proved": ("✓", "+", "green"),
    "conditional": ("✓", "+", "cyan"),
    "refuted": ("✗", "x", "red"),
    "ill-defined": ("✗", "x", "red"),
    "vacuous": ("✗", "x", "red"),
    "not established": ("!", "!", "magenta"),
    "open": ("?", "?", "yellow"),
    "verified": ("✓", "+", "green"),
    "rejected": ("✗", "x", "red"),
}
_TRUTH = {True: ("holds", "green"), False: ("fails", "bold red"), None: ("no value", "bold red")}
_ENCODINGS = {
    "verbatim": "the paper's own statement",
    "reconstructed": "a reconstruction, not the paper's words",
    "ours": "ours, not the paper's statement",
}
_ASSURANCES = {
    "certified": "the kernel checked every step",
    "solver": "the kernel checked every step but z3's answers on polynomial problems",
}
_CONSEQUENCES = {
    "follows": ("proved: ", "green"),
    "conditional": ("conditional: ", "cyan"),
    "not shown": ("not shown to follow: ", "yellow"),
    "prose": ("only in prose, so not tried: ", "dim"),
    "holds anyway": ("proved in any case: ", "dim"),
    "fails anyway": ("failed in any case: ", "dim"),
}
_INDENT = 4
_TOPIC_WIDTH = 10
#: How many characters of a source line are shown on each side of an error.
_CONTEXT = 70
_MOST_ERRORS = 50
_MOST_NAMED = 12


def print_findings(findings: Findings, out: Screen, err: Screen, verbose: bool = False, quiet: bool = False) -> None:
    """Errors come last, where they are seen."""
    for document in () if quiet else findings.documents:
        _DocumentPrinter(document, out, verbose).print()
    print_errors(findings.errors, err)
    _print_summary(findings, out)


def print_errors(errors: Sequence[ErrorFinding], err: Screen) -> None:
    for error in errors[:_MOST_ERRORS]:
        _print_error(error, err)
    if len(errors) > _MOST_ERRORS:
        err.line(f"{_count(len(errors) - _MOST_ERRORS, 'more error')} not shown; --json lists them all.")


def print_claim(found: ClaimFinding, document: DocumentFindings, out: Screen) -> None:
    _DocumentPrinter(document, out, verbose=False).print_claim(found)


def print_story(found: ClaimFinding, users: Sequence[str], document: DocumentFindings, out: Screen) -> None:
    """The claim as it was read, all that is known about it, and its place among the others."""
    definitions = map(show, found.problem.definitions.values())
    bare = replace(found.claim, at="", encoding=None, quotes=(), notes=(), weight=None, same_cause=())
    for line in (*definitions, *show_claim(bare).split("\n"), ""):
        out.line(lead=(line,))
    _DocumentPrinter(document, out, verbose=True).print_claim(found)
    used = filter(None, (document.claim(name.name) for name in found.claim.uses))
    facts = [f"{fact.name} (a fact of the library)" for fact in found.claim.facts]
    _topics(out, "uses", [*(f"{premise.name} ({premise.label})" for premise in used), *facts])
    _topic(out, "used by", ", ".join(users))
    _topic(out, "trust", _ASSURANCES.get(found.outcome.assurance or "", ""))
    for name, outcome in (*((step.name, step.outcome) for step in found.steps), (found.name, found.outcome)):
        for line in ("", f"The search for a proof of {name}:", *outcome.trace) if outcome.trace else ():
            out.line(lead=(line,))


def print_replays(replays: Sequence[Replay], out: Screen) -> None:
    for replay in replays:
        verdict = "" if replay.rejection else f"{replay.name} is {replay.verdict}  "
        badge = _badge(out, "rejected" if replay.rejection else "verified", 0)
        out.line((verdict, "bold"), (replay.file, "dim"), lead=(badge,))
        _topic(out, "reason", replay.rejection)
        _topics(out, "statement", replay.statement.split("\n"))
        _topics(out, "witness", (f"{name} = {value}" for name, value in replay.witness.items()))
        _topic(out, "assumes", ", ".join(replay.assumes))
        for statement in replay.assumed_statements:
            _topics(out, "unproved", statement.split("\n"))
        _topics(out, "files", (f"{name} has SHA-256 {digest}" for name, digest in replay.files.items()))
        _topic(out, "axioms", ", ".join(replay.axioms))
        _topic(out, "kernel", f"the core, with {', '.join(replay.extensions)}" if replay.extensions else "")
        if replay.migrated:
            _topic(out, "migrated", "the first release read statements otherwise: this is the verdict on the one above")
        if replay.assurance == "solver":
            _topic(out, "solver", "z3 was asked again, and its answer on a polynomial problem is trusted")
    out.line()
    held = sum(not replay.rejection for replay in replays)
    out.line((f"{held} of {_count(len(replays), 'certificate')} verified", "bold"))


class _DocumentPrinter:
    def __init__(self, document: DocumentFindings, out: Screen, verbose: bool) -> None:
        self._document, self._out, self._verbose = document, out, verbose
        self._claims = {found.name: found for found in (*document.claims, *document.supporting)}
        self._label_width = max(map(len, (f.label for f in self._claims.values() if self._is_shown(f))), default=0)

    def print(self) -> None:
        document, out = self._document, self._out
        claims, supporting = (list(filter(self._is_shown, part)) for part in (document.claims, document.supporting))
        if not claims and not supporting:
            return
        out.line((document.paper or document.file, "bold"))
        origin = [document.source, document.file if document.paper else ""]
        if any(origin):
            out.line((self._joined(origin), "dim"))
        out.line()
        for heading, part in (("", claims), ("Checked because other claims use them", supporting)):
            if heading and part:
                out.line((heading, "bold"))
                out.line()
            for found in part:
                self.print_claim(found)
                out.line()

    def print_claim(self, found: ClaimFinding) -> None:
        self._print_headline(found)
        self._print_details(found)

    def _is_shown(self, found: ClaimFinding) -> bool:
        return _has_news(found) and (self._verbose or _needs_attention(found))

    def _print_headline(self, found: ClaimFinding) -> None:
        self._out.line(
            (found.name, "bold"),
            f"  {plain.title(found.claim.title)}" if found.claim.title else "",
            _trust(found.outcome),
            lead=(_badge(self._out, found.label, self._label_width),),
        )

    def _print_details(self, found: ClaimFinding) -> None:
        claim, out = found.claim, self._out
        place = [f"{found.file}:{claim.place.line}", claim.at, _ENCODINGS[claim.encoding] if claim.encoding else ""]
        if self._verbose:
            recalled = "from the cache" if found.verdict == "open" else "replayed from the cache"
            place.append(recalled if found.cached else f"{found.seconds:.2f} s")
        out.line((self._joined(place), "dim"), lead=(" " * _INDENT,))
        if found.meets_expect is False:
            _topic(out, "expected", (f"{claim.expect}, but the verdict is {found.verdict}", "bold red"))
        if self._verbose:
            _topics(out, "quote", claim.quotes)
            _topics(out, "note", claim.notes)
            _topic(out, claim.weight or "", claim.wording)
        if _has_statement(found) or not found.not_established:
            self._print_outcome(found.outcome, _INDENT)
        self._print_steps(found.steps)
        self._print_gaps(found)
        _topic(out, "affects", _some(found.affects, self._verbose))
        self._print_repairs(found)

    def _print_repairs(self, found: ClaimFinding) -> None:
        out = self._out
        for name in found.repaired_by:
            _topic(out, "repair", f"{name} ({self._claims[name].label})")
            self._print_consequences(found.consequences_of.get(name, ()))
        self._print_found(found.repairs or ())
        if found.repairs == () and not found.repaired_by and found.verdict != "vacuous":
            _topic(out, "repair", "none was found")
        if found.unneeded:
            _topic(out, "needless", "it is also proved without ", " and without ".join(map(show, found.unneeded)))

    def _print_found(self, repairs: Sequence[FoundRepair]) -> None:
        out, lead = self._out, (" " * (_INDENT + _TOPIC_WIDTH + 2),)
        for repair in repairs:
            is_proved = repair.outcome.verdict == "proved"
            standing = ("  [proved]", "green") if is_proved else ("  [not proved, only unrefuted]", "yellow")
            _topic(out, "repair", (repair.change, "bold"), standing, _trust(repair.outcome))
            for line in show_claim(repair.problem.claim).split("\n"):
                out.line(lead=(*lead, line))
            self._print_consequences(repair.consequences)

    def _print_consequences(self, consequences: Sequence[Consequence]) -> None:
        topic = "with it"
        for status, heading in _CONSEQUENCES.items():
            alike = [user for user in consequences if user.status == status]
            names = [user.name + f" (assumes {', '.join(user.assumes)})" * bool(user.assumes) for user in alike]
            if names:
                _topic(self._out, topic, heading, ", ".join(names))
                topic = ""

    def _print_steps(self, steps: Sequence[StepFinding]) -> None:
        steps = [step for step in steps if self._verbose or step.outcome.verdict not in ESTABLISHED]
        width = max((len(step.outcome.verdict) for step in steps), default=0)
        for step in steps:
            lead = (_lead(f"line {step.line}", _INDENT), _badge(self._out, step.outcome.verdict, width))
            self._out.line(show(step.clause), _trust(step.outcome), lead=lead)
            if self._verbose or step.is_gap:
                self._print_outcome(step.outcome, _INDENT + _TOPIC_WIDTH + 2)
            else:
                _topic(self._out, "learned", step.outcome.learned.get("link", ""), indent=_INDENT + _TOPIC_WIDTH + 2)
            self._print_found(step.repairs or ())

    def _print_gaps(self, found: ClaimFinding) -> None:
        gaps = [f"the step on line {step.line} is {step.outcome.verdict}" for step in found.failed_steps]
        for used in map(self._claims.__getitem__, found.failed_uses):
            gaps.append(f"{used.name} is {used.verdict}" + (f" ({used.claim.at})" if used.claim.at else ""))
        _topics(self._out, "gaps", gaps if self._verbose else [_some(found.failed_uses)])
        if found.not_established:
            _topic(self._out, "meaning", "the proof is broken; the statement itself is not shown to be false")
        elif gaps and found.verdict == "proved":
            _topic(self._out, "meaning", "the statement is true, but the proof as given is broken")
        _topics(self._out, "unchecked", [f"it uses {name}, which has an error" for name in found.unchecked_uses])

    def _print_outcome(self, outcome: Outcome, indent: int) -> None:
        out = self._out
        if outcome.witness_failure:
            _topic(
                out, "proposed", f"the `witness` given is no counterexample: {outcome.witness_failure}", indent=indent
            )
        if outcome.witness:
            values = ", ".join(f"{name} = {value}" for name, value in outcome.witness.items())
            _topic(out, "witness", (values, "bold"), indent=indent)
        for evaluation in outcome.evaluations:
            if self._verbose or not evaluation.holds or evaluation.because or evaluation.role == "let":
                self._print_evaluation(evaluation, indent)
        if outcome.verdict == "vacuous":
            _topic(out, "meaning", "no input meets the assumptions, so the statement says nothing", indent=indent)
        if outcome.assumes:
            _topic(out, "assumes", ", ".join(outcome.assumes), " (still open)", indent=indent)
        if outcome.assumptions_met is False:
            _topic(out, "caution", ("no input that meets the assumptions was found", "yellow"), indent=indent)
        elif outcome.assumptions_met and self._verbose:
            _topic(out, "tested", "an input that meets the assumptions was found", indent=indent)
        if self._verbose:
            _topics(out, "proof", outcome.plain_explanation, indent)
            _topic(out, "axioms", ", ".join(outcome.axioms), indent=indent)
        if outcome.verdict == "open":
            _topic(out, "reason", outcome.reason, indent=indent)
            _topics(out, "learned", outcome.learned.values(), indent)

    def _print_evaluation(self, evaluation: Evaluation, indent: int) -> None:
        word, style = _TRUTH[evaluation.holds]
        truth = "" if evaluation.role == "let" and evaluation.culprit is None else f"  [{word}]"
        _topic(self._out, evaluation.role, show(evaluation.clause), (truth, style), indent=indent)
        lead = (" " * (indent + _TOPIC_WIDTH + 2),)
        if evaluation.culprit is not None:
            self._out.line(show(evaluation.culprit), " has no value", lead=lead)
        if evaluation.link is not None:
            self._out.line(("in the link ", "dim"), (show(evaluation.link), "bold"), lead=lead)
        for words, values in (("at ", evaluation.at), ("no choice will do; for instance at ", evaluation.instance)):
            if point := ", ".join(f"{show(reading.term)} = {reading.value}" for reading in values):
                self._out.line((words, "dim"), (point, "bold"), lead=lead)
        for reason in filter(None, [*map(show, evaluation.because), evaluation.remark]):
            self._out.line(("since ", "dim"), reason, lead=lead)
        for reading in evaluation.readings:
            term = show(reading.term)
            if term != reading.value:
                sign = "=" if reading.exact else self._out.symbol("≈", "~")
                self._out.line((f"{term} {sign} ", "dim"), reading.value, lead=lead)

    def _joined(self, parts: Iterable[str]) -> str:
        return self._out.symbol(" · ", " | ").join(filter(None, parts))


def _needs_attention(found: ClaimFinding) -> bool:
    """A claim that only rests on a failed one is named under that."""
    outcome = found.outcome
    is_doubtful = outcome.witness_failure or outcome.assumptions_met is False or found.meets_expect is False
    is_undecided = found.label == "open" and (_has_statement(found) or found.steps) and found.claim.kind != "cited"
    is_cause = found.failed or found.failed_steps or found.unchecked_uses
    return bool(is_cause or is_doubtful or is_undecided or found.verdict == "conditional" or found.unneeded)


def _has_news(found: ClaimFinding) -> bool:
    """After Ctrl-C, the claims of which nothing is known would bury the others."""
    has_decided_step = any(step.outcome.verdict != "open" for step in found.steps)
    return not found.interrupted or bool(found.gaps or found.outcome.learned or has_decided_step)


def _print_error(found: ErrorFinding, err: Screen) -> None:
    error, place, line = found.error, found.error.place, found.source_line
    is_about_file = not line and place == Place(place.file)
    where = place.file if is_about_file else f"{place.file}:{place.line}:{place.column}"
    err.line((f"{where}: ", "bold"), ("error: ", "bold red"), (error.message, "bold"))
    gutter = " " * len(f"  {place.line} ")
    if line:
        start = place.column - 1
        end = start + min(place.width, _CONTEXT)
        before = ("..." if start > _CONTEXT else "") + line[max(start - _CONTEXT, 0) : start]
        after = line[end : end + _CONTEXT] + ("..." if len(line) > end + _CONTEXT else "")
        caret = " " * err.width(before) + "^" * max(err.width(line[start:end]), 1)
        err.line(lead=((f"  {place.line} | ", "dim"), before, line[start:end], after))
        err.line(lead=((f"{gutter}| ", "dim"), (caret, "bold red")))
    if error.hint:
        err.line(error.hint, lead=(gutter, ("help: ", "bold cyan")))
    err.line()


def _print_summary(findings: Findings, out: Screen) -> None:
    claims = list(findings.claims)
    counts = Counter(found.label for found in claims)
    pieces: list[Piece] = [(_count(len(claims), "claim"), "bold"), f" in {findings.seconds:.1f} s"]
    for position, label in enumerate(filter(counts.get, _LOOKS)):
        pieces += [", " if position else ": ", (f"{counts[label]} {label}", _LOOKS[label][2])]
    if errors := len(findings.errors):
        pieces += ["; ", (_count(errors, "error"), "bold red")]
    missed = [found.name for found in claims if found.meets_expect is False]
    if claims and all(found.meets_expect for found in claims):
        pieces += ["; ", ("all as expected", "green")]
    out.line(*pieces)
    lists = {
        ("Failed", "red"): [f for f in claims if f.failed and f.claim.encoding != "ours"],
        ("Failed, but not the paper's", "dim"): [f for f in claims if f.failed and f.claim.encoding == "ours"],
        ("Not established", "magenta"): [f for f in claims if f.not_established],
        ("With gaps in the proof given", "magenta"): [f for f in claims if f.gaps and f.verdict in ESTABLISHED],
        ("Open", "yellow"): [f for f in claims if f.label == "open" and _has_statement(f) and not f.interrupted],
        ("Only in prose", "dim"): [f for f in claims if f.label == "open" and not _has_statement(f)],
        ("Trusts z3", "dim"): [f for f in claims if f.outcome.assurance == "solver"],
    }
    for (heading, style), alike in lists.items():
        if alike:
            out.line(_some([found.name for found in alike]), lead=((f"{heading}: ", style),))
    if remembered := sum(map(_remembered_as_open, claims)):
        advice = "A longer --timeout or --no-cache searches again."
        out.line((f"Open from an earlier run: {_count(remembered, 'statement')}. {advice}", "dim"))
    if missed:
        out.line(_some(missed), lead=(("Not as expected: ", "bold red"),))
    if findings.interrupted:
        unfinished = _count(sum(found.interrupted for found in claims), "claim")
        out.line((f"Interrupted, with {unfinished} unfinished and counted as open.", "bold yellow"))


def _remembered_as_open(found: ClaimFinding) -> int:
    """How many of its statements were not searched again."""
    parts: list[ClaimFinding | StepFinding] = [*found.steps, *[found] * _has_statement(found)]
    return sum(part.cached and part.outcome.verdict == "open" for part in parts)


def _has_statement(found: ClaimFinding) -> bool:
    return any(isinstance(clause, Show) for clause in found.claim.clauses)


def _badge(out: Screen, label: str, width: int) -> Piece:
    fancy, plain, colour = _LOOKS[label]
    return f"{out.symbol(fancy, plain)} {label:{width}}  ", colour


def _trust(outcome: Outcome) -> Piece:
    return "  (trusts z3)" if outcome.assurance == "solver" else "", "dim"


def _lead(topic: str, indent: int) -> Piece:
    return f"{'':{indent}}{topic:{_TOPIC_WIDTH - 1}} ", "dim"


def _topic(out: Screen, topic: str, *pieces: Piece, indent: int = _INDENT) -> None:
    """Prints nothing where there is nothing to say."""
    if any(pieces):
        out.line(*pieces, lead=(_lead(topic, indent),))


def _topics(out: Screen, topic: str, sentences: Iterable[str], indent: int = _INDENT) -> None:
    for position, sentence in enumerate(sentences):
        _topic(out, "" if position else topic, sentence, indent=indent)


def _some(names: Sequence[str], every: bool = False) -> str:
    if every or len(names) <= _MOST_NAMED + 1:
        return ", ".join(names)
    return f"{', '.join(names[:_MOST_NAMED])} and {len(names) - _MOST_NAMED} more"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
