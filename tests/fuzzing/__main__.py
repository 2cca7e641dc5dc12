"""The long run: `python -m fuzzing claims --count 50000 --log claims.jsonl`. The same command resumes it."""

import argparse
import json
import sys
from pathlib import Path

from fuzzing import campaign, generating, summary


def _parser():
    parser = argparse.ArgumentParser(prog="python -m fuzzing", description=__doc__)
    parser.add_argument("target", choices=[*campaign.TARGETS, "summary"])
    parser.add_argument("logs", nargs="*", type=Path, metavar="LOG", help="for `summary`: the logs to add up")
    parser.add_argument("--seed", default="0")
    parser.add_argument("--first", type=int, default=0, help="the number of the first case")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--minutes", type=float, default=1e9, help="stop once the cases took so much processor time")
    parser.add_argument("--mutate", nargs="*", default=[], metavar="FOLDER", help="more files to start from")
    parser.add_argument("--log", type=Path, help="a row for each case; those already in it are skipped")
    parser.add_argument("--families", nargs="+", default=[], metavar="NAME", help="draw only these kinds of claim")
    parser.add_argument("--missed", action="store_true", help="list what was not reached")
    return parser


def _run(options):
    """The rows of the log, with those of the cases that it lacked."""
    if options.families:
        generating.keep_only(options.families)
    rows, run = summary.read([options.log] if options.log else []), {"target": options.target, "seed": options.seed}
    done = {row["number"] for row in rows if run.items() <= row.items()}
    numbers, seconds = sorted({*range(options.first, options.first + options.count)} - done), 60 * options.minutes
    if len(numbers) > campaign.BATCH and options.target != "readers":
        campaign.warm_up()
        campaign.import_the_provers()
    for row in campaign.results(options.target, options.seed, numbers, options.mutate) if numbers else ():
        rows.append(row := run | row)
        if options.log:
            with options.log.open("a") as log:
                log.write(f"\n{json.dumps(row)}")  # So a row that was cut short spoils no other.
        summary.print_bugs([row])
        if (seconds := seconds - row["seconds"]) <= 0:
            break
    return rows


def main():
    options = _parser().parse_args()
    if options.target == "summary":
        summary.print_bugs(rows := summary.read(options.logs))
    else:
        rows = _run(options)
    summary.print_totals(rows)
    summary.print_reach(rows, options.missed)
    return int(any(row["bugs"] for row in rows))


sys.exit(main())
