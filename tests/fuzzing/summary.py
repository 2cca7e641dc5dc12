"""Adds up the rows of one log or of several."""

import json
from collections import Counter
from contextlib import suppress

from fuzzing import reach


def read(logs):
    """A case that stands in several counts once, as in the last."""
    rows = {}
    for line in (line for log in logs if log.exists() for line in log.read_text().splitlines()):
        with suppress(ValueError):
            row = json.loads(line)
            rows[row["target"], row["seed"], row["number"]] = row
    return list(rows.values())


def print_bugs(rows):
    for row in rows:
        for bug in row["bugs"]:
            case = f"{row['target']} --seed {row['seed']} --first {row['number']} --count 1"
            print(f"{bug['kind']} ({case})\n{bug['subject']}\n{bug['detail']}\n", flush=True)


def _totals(rows):
    counts = Counter(cases=len(rows), bugs=sum(len(row["bugs"]) for row in rows))
    for row in rows:
        counts.update(row["counts"])
        counts.update(f"BUG: {bug['kind']}" for bug in row["bugs"])
    counts["distinct inputs"] = len({row["digest"] for row in rows} - {""})
    counts["seconds of processor time"] = round(sum(row["seconds"] for row in rows))
    return counts


def print_totals(rows):
    """A column for each target, after one for all."""
    targets = sorted({row["target"] for row in rows})
    columns = {target: _totals([row for row in rows if row["target"] == target]) for target in targets}
    if len(columns) != 1:
        columns = {"all": _totals(rows), **columns}
        print(*(f"{title:>12}" for title in columns))
    for name in sorted(next(iter(columns.values()))):
        print(*(f"{counts[name]:>12}" for counts in columns.values()), name)


def print_reach(rows, with_missed):
    for heading, names in reach.possible().items():
        if reached := names & {name for row in rows for name in row["reached"].get(heading, ())}:
            print(f"{len(reached):>12} {heading}, of {len(names)} ({len(reached) / len(names):.0%})")
            if with_missed and names - reached:
                print(f"{'':>12} missed:", ", ".join(sorted(names - reached)))
