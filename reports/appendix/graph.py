"""Which of the paper's claims rest on which: drawn in columns from steps to results, and said in words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import pairwise
from statistics import fmean

from lemmacheck.reports.appendix import quotes
from lemmacheck.reports.appendix.document import Block, Bullets, Figure, Run
from lemmacheck.reports.appendix.drawing import CHARACTER_WIDTH, Drawing, Label, Path, Point, Tone, rectangle
from lemmacheck.reports.appendix.prose import fill, listed
from lemmacheck.reports.appendix.triage import Triage, is_ours
from lemmacheck.reports.findings import ClaimFinding

_MOST_COLUMNS, _MOST_ROWS = 5, 20
_LONGEST_LABEL = 26
_BOX_HEIGHT, _ROW_HEIGHT, _COLUMN_GAP, _PADDING = 22, 27, 48, 5

#: A claim and a column. An edge that skips a column has a slot there too, so that it passes between the boxes.
Slot = tuple[str, int]


def dependencies(triage: Triage) -> list[Block]:
    """A graph too large for a page is cut down to what the objections touch, and failing that is only listed."""
    uses = {found.name: [used.name for used in triage.uses(found)] for found in triage.papers}
    if not any(uses.values()):
        return []
    in_words = Bullets(tuple(_in_words(found, triage) for found in triage.papers if uses[found.name]))
    touched = {found.name for objection in triage.objections for found in (*objection.failures, *objection.affected)}
    pruned = {name: [used for used in uses[name] if used in touched] for name in uses if name in touched}
    caption = "An arrow leads from a statement to one whose proof uses it."
    if drawing := _draw(uses, triage):
        return [Figure(drawing, (caption,), (in_words,))]
    if drawing := _draw(pruned, triage):
        return [Figure(drawing, (caption, " Only what the objections touch is drawn.")), in_words]
    return [in_words]


def _in_words(found: ClaimFinding, triage: Triage) -> Run:
    def with_verdict(claim: ClaimFinding) -> Run:
        return fill("{} ({})", triage.mention(claim), _verdict(claim, triage))

    return fill("{} uses {}.", with_verdict(found), listed([with_verdict(used) for used in triage.uses(found)]))


def _verdict(found: ClaimFinding, triage: Triage) -> str:
    return f"ours, {triage.badge(found).text}" if is_ours(found) else triage.badge(found).text


def _draw(uses: Mapping[str, Sequence[str]], triage: Triage) -> Drawing | None:
    edges = [(used, name) for name, premises in uses.items() for used in premises]
    if not edges:
        return None
    column = _columns(edges)
    if max(column.values()) >= _MOST_COLUMNS:
        return None
    routes = [[*((used, c) for c in range(column[used], column[name])), (name, column[name])] for used, name in edges]
    links = list(dict.fromkeys(link for route in routes for link in pairwise(route)))
    columns = _ordered(links)
    rows = max(map(len, columns))
    if rows > _MOST_ROWS:
        return None

    texts = {
        name: (_cut(quotes.words(triage.own_place(triage.claims[name])) or name), _verdict(triage.claims[name], triage))
        for name in column
    }
    spans: list[tuple[float, float]] = []
    for slots in columns:
        left = spans[-1][1] + _COLUMN_GAP if spans else 1
        letters = max(len(text) for name, at in slots if column[name] == at for text in texts[name])
        spans.append((left, left + letters * CHARACTER_WIDTH + 2 * _PADDING))
    height = rows * _ROW_HEIGHT
    middle = {slot: (row + 0.5) * height / len(slots) for slots in columns for row, slot in enumerate(slots)}

    paths: list[Path] = []
    labels: list[Label] = []
    # The edges that carry a failure are drawn last, on top.
    for source, target in sorted(links, key=lambda link: _is_broken(link[0][0], triage)):
        start, end = (spans[source[1]][1], middle[source]), (spans[target[1]][0], middle[target])
        passes = column[target[0]] != target[1]
        paths += _edge(start, end, spans[target[1]][1] if passes else None, _is_broken(source[0], triage))
    for name, at in column.items():
        (left, right), y = spans[at], middle[name, at]
        corners = rectangle(left, y - _BOX_HEIGHT / 2, right, y + _BOX_HEIGHT / 2)
        paths.append(Path(corners, triage.badge(triage.claims[name]).tone, "box"))
        centre = (left + right) / 2
        labels += [Label((centre, y - 1.8), texts[name][0]), Label((centre, y + 7.4), texts[name][1], italic=True)]
    return Drawing(spans[-1][1] + 1, height, tuple(paths), tuple(labels))


def _is_broken(name: str, triage: Triage) -> bool:
    found = triage.claims[name]
    return (found.failed and not is_ours(found)) or triage.is_not_established(found)


def _columns(edges: Sequence[tuple[str, str]]) -> dict[str, int]:
    """Each claim stands right of all that it uses, and one that uses nothing stands next to its first user."""
    premises, users = defaultdict(list), defaultdict(list)
    for used, name in edges:
        premises[name].append(used)
        users[used].append(name)
    column: dict[str, int] = {}
    for name in TopologicalSorter(premises).static_order():
        column[name] = max((column[used] + 1 for used in premises.get(name, ())), default=0)
    return {
        name: at if name in premises else min(column[user] for user in users[name]) - 1 for name, at in column.items()
    }


def _ordered(links: Sequence[tuple[Slot, Slot]]) -> list[list[Slot]]:
    """Few edges cross once each slot is near the mean height of its neighbours."""
    neighbours: dict[Slot, list[Slot]] = defaultdict(list)
    for source, target in links:
        neighbours[source].append(target)
        neighbours[target].append(source)
    columns = [[slot for slot in neighbours if slot[1] == at] for at in range(max(at for _, at in neighbours) + 1)]
    height = {slot: (row + 0.5) / len(slots) for slots in columns for row, slot in enumerate(slots)}
    for slots in [*columns, *reversed(columns)] * 3:
        slots.sort(key=lambda slot: fmean(height[other] for other in neighbours[slot]))
        height |= {slot: (row + 0.5) / len(slots) for row, slot in enumerate(slots)}
    return columns


def _edge(start: Point, end: Point, on_to: float | None, is_broken: bool) -> Iterator[Path]:
    """An S-curve, which ends in an arrow's head or runs on through its slot."""
    (x0, y0), (x1, y1), head = start, end, 4
    shares = [step / 16 for step in range(17)]
    curve = [(x0 + (x1 - head - 2 - x0) * t, y0 + (y1 - y0) * t * t * (3 - 2 * t)) for t in shares]
    tone: Tone = "bad" if is_broken else "neutral"
    width = 0.9 if is_broken else 0.45
    yield Path((*curve, (x1 if on_to is None else on_to, y1)), tone, width=width)
    if on_to is None:
        yield Path(((x1 - head, y1 - 2), end, (x1 - head, y1 + 2)), tone, width=width)


def _cut(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else f"{label[: _LONGEST_LABEL - 1]}…"
