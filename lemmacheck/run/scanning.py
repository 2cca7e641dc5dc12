"""A scan from end to end: read a paper's links, have the proposed claims checked, and gather the leads."""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from functools import partial
from itertools import groupby
from pathlib import Path

from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.claims.syntax.reading import read_text
from lemmacheck.formats.latex.derivations.context import Context
from lemmacheck.formats.latex.derivations.encoding import Encoded
from lemmacheck.formats.latex.derivations.links import Link, links
from lemmacheck.formats.latex.derivations.proposals import Proposal
from lemmacheck.formats.latex.expanding import Source, expand
from lemmacheck.formats.latex.folders import open_paper
from lemmacheck.formats.latex.maths.typesetting import typeset
from lemmacheck.formats.latex.outline import outline
from lemmacheck.reports.outcome import Outcome
from lemmacheck.reports.scan.model import Derivation, Lead, ScanFindings, Status, Step
from lemmacheck.run.cache import Cache
from lemmacheck.run.dispatch import Dispatcher
from lemmacheck.run.options import LONGEST_TIMEOUT, Options
from lemmacheck.run.schedule import Check, Schedule
from lemmacheck.workers.cluster import Cluster
from lemmacheck.workers.pool import Pool, Progress
from lemmacheck.workers.screening import screen_links
from lemmacheck.workers.tasks import SEARCH, Deciding

#: In multiples of the time limit. Suspects are few, and matter most.
_TIME_FOR_A_SUSPECT, _TIME_FOR_AN_EDIT = 10, 3
_SILENCER = re.compile(r"(?<!\\)%.*\blemmacheck:\s*ignore\b", re.IGNORECASE)

Watch = Callable[[Progress], None]


@room_to_recurse()
def scan_paper(path: Path, main: str | None, options: Options, watch: Watch = lambda _: None) -> ScanFindings:
    """Raises `InputError`, and ConnectionError if a cluster cannot be used."""
    started = time.monotonic()
    folder = open_paper(path, main)
    source = expand(folder)
    paper = outline(source)
    found = list(links(Context(source.text, paper)))
    with Pool(options.jobs) as pool:
        screened = screen_links(source.text, paper, len(found), pool, watch)
        proposals = {link: screened.get(index, Proposal()) for index, link in enumerate(found)}
        outcomes, repairs = _decide(proposals, options, pool, watch)
    leads = {link: lead for link in found if (lead := _lead(link, proposals[link], outcomes, repairs, source))}
    groups = _merged(leads, proposals)
    heard = [group for group in groups if not any(_is_silenced(link, source) for link in group)]
    flagged = {link for group in heard for link in group}

    def status(link: Link) -> Status | None:
        if link in flagged:
            return "lead"
        if link.is_stipulated:
            return None
        if link in outcomes and outcomes[link].verdict == "proved":
            return "proved"
        return "undecided" if proposals[link].is_read else "unread"

    chosen = [max((leads[link] for link in group), key=lambda lead: lead.strength) for group in heard]
    return ScanFindings(
        str(path),
        folder.home,
        tuple(_derivations(found, status, source)),
        tuple(sorted(chosen, key=lambda lead: -lead.strength)),
        len(groups) - len(heard),
        tuple(source.warnings),
        time.monotonic() - started,
    )


def _decide(
    proposals: Mapping[Link, Proposal], options: Options, pool: Pool, watch: Watch
) -> tuple[dict[Link, Outcome], dict[Link, Outcome]]:
    """The outcomes of the links' claims, and of the edited ones. Claims that read the same are checked once."""
    claims = {link: each.claim for link, each in proposals.items() if each.claim}
    repaired = {link: each.repaired for link, each in proposals.items() if each.repaired}
    suspects = [claim for link, claim in claims.items() if proposals[link].is_suspect]
    batches = ((suspects, _TIME_FOR_A_SUSPECT), (repaired.values(), _TIME_FOR_AN_EDIT), (claims.values(), 1))
    checks: dict[str, Check | None] = {}
    with Cluster(options.scheduler, pool.post) if options.scheduler else nullcontext() as cluster:
        dispatcher = Dispatcher(pool, SEARCH, Cache.for_this_installation() if options.cache else None, cluster)
        for batch, share in batches:
            seconds = options.timeout * share
            schedule = Schedule(dispatcher, partial(Deciding, decide=SEARCH.decide), min(seconds, LONGEST_TIMEOUT))
            for text in map(_text, batch):
                if text not in checks:
                    document = read_text(text, f"<link {len(checks)}>")
                    checks[text] = None if document.errors else schedule.add(document, ["link"])["link"]
            schedule.run(watch)

    def outcomes(encoded: Mapping[Link, Encoded]) -> dict[Link, Outcome]:
        found = {link: checks[_text(claim)] for link, claim in encoded.items()}
        return {link: check.outcome if check else Outcome() for link, check in found.items()}

    return outcomes(claims), outcomes(repaired)


def _text(claim: Encoded) -> str:
    """Its name leaves its place out, so that the cache outlasts edits elsewhere in the paper."""
    return "\n  ".join(["step link", *claim.clauses, *[f"witness {claim.witness}"] * bool(claim.witness)]) + "\n"


def _lead(
    link: Link, proposal: Proposal, outcomes: Mapping[Link, Outcome], repairs: Mapping[Link, Outcome], source: Source
) -> Lead | None:
    place = source.locate(link.relation.offset)
    line = source.files[place.file].lines[place.line - 1]
    if proposal.clash:
        return Lead("sizes", place, line, proposal.clash, proposal.strength)
    if proposal.stranger:
        return Lead(
            "undefined", place, line, f"we found no place that says what {proposal.stranger} is", proposal.strength
        )
    if not (proposal.claim and proposal.is_suspect and outcomes[link].verdict == "refuted"):
        return None
    repair = repairs[link].verdict if link in repairs else "open"
    if proposal.needs_repair and repair != "proved":
        return None
    return Lead(
        "false",
        place,
        line,
        "this link is false as we read it",
        proposal.strength + 0.2 * (repair == "proved"),
        proposal.claim.clauses,
        outcomes[link],
        proposal.claim.legend,
        proposal.claim.guessed,
        tuple(map(source.locate, proposal.facts)),
        proposal.is_special,
        proposal.edit if repair != "refuted" else "",
        proposal.repaired.clauses if proposal.repaired else (),
        repair == "proved",
    )


def _merged(leads: Mapping[Link, Lead], proposals: Mapping[Link, Proposal]) -> list[list[Link]]:
    """A slip in the middle of a chain breaks two links, and a stranger may stand in many."""
    groups: dict[object, list[Link]] = {}
    for link in leads:
        proposal = proposals[link]
        side = None if proposal.edited_side is None else (link.around, link.index + proposal.edited_side)
        groups.setdefault(proposal.stranger or side or link, []).append(link)
    return list(groups.values())


def _is_silenced(link: Link, source: Source) -> bool:
    """By a comment between the link's relation and its end; or for a whole display, on its first line or above it."""
    formula = link.around.formula
    start, sign = source.locate(formula.passage.start), source.locate(link.relation.offset)
    last = max((source.locate(token.offset).line for token in formula.chain.sides[link.index + 1]), default=sign.line)
    lines = source.files[start.file].lines
    above = [line for line in lines[max(0, start.line - 2) : start.line - 1] if line.lstrip().startswith("%")]
    own = source.files[sign.file].lines[sign.line - 1 : max(last, sign.line)]
    return any(map(_SILENCER.search, [*above, lines[start.line - 1], *own]))


def _derivations(found: list[Link], status: Callable[[Link], Status | None], source: Source) -> Iterator[Derivation]:
    for around, group in groupby(found, key=lambda link: link.around):
        statuses, chain = {link.index: status(link) for link in group}, around.formula.chain
        steps = (
            Step(source.locate(sign.offset), sign.text, typeset(chain.sides[index + 1]), statuses.get(index))
            for index, sign in enumerate(chain.relations)
        )
        if any(statuses.values()):
            yield Derivation(typeset(chain.sides[0]), tuple(steps))
