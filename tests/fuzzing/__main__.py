"""The long run: `python -m fuzzing claims --count 50000 --log claims.jsonl`. The same command resumes it."""

import argparse
import json
import sys
from pathlib import Path

from fuzzing import campaign, generating


def main():
    parser = argparse.ArgumentParser(prog="python -m fuzzing", description=__doc__)
    parser.add_argument("target", choices=campaign.TARGETS)
    parser.add_argument("--seed", default="0")
    parser.add_argument("--first", type=int, default=0, help="the number of the first case")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--mutate", nargs="*", default=[], metavar="FOLDER", help="more files to start from")
    parser.add_argument("--log", type=Path, help="a row for each case; those already in it are skipped")
    parser.add_argument("--families", nargs="+", default=[], metavar="NAME", help="draw only these kinds of claim")
    options = parser.parse_args()
    for family in generating.FAMILIES if options.families else ():
        generating.FAMILIES[family] *= family.__name__ in options.families

    rows = list(map(json.loads, options.log.read_text().splitlines())) if options.log and options.log.exists() else []
    numbers = sorted({*range(options.first, options.first + options.count)} - {row["number"] for row in rows})
    if len(numbers) > campaign.BATCH and options.target != "readers":
        campaign.warm_up()
    if numbers:
        for row in campaign.results(campaign.cases(options.target, options.seed, options.mutate), numbers):
            rows.append(row)
            if options.log:
                with options.log.open("a") as log:
                    print(json.dumps(row), file=log)
            for bug in row["bugs"]:
                print(f"Case {row['number']}: {bug['kind']}\n{bug['subject']}\n{bug['detail']}\n", flush=True)
    for name, count in sorted(campaign.totals(rows).items()):
        print(f"{count:>8} {name}")
    return int(any(row["bugs"] for row in rows))


sys.exit(main())
