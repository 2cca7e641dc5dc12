"""What the release of format 1 stored. `make released` runs this file, which replays all of it.

The archive is never regenerated. Its folders hold that release's certificates:

    library/, cases/    of the papers' library, and of benchmarks/cases
    facts/              of the lemmas of checkers/facts
    samples/, axioms/   further ones, so that every rule and every axiom is used

kernel.json lists the rules, and each fact with its variables, its text and a proof of its formula by citing it.
"""

import json
import sys
import tarfile
from functools import cache
from pathlib import Path

from lemmacheck.checkers.kernel import Rejected
from lemmacheck.checkers.verifying import verify
from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.workers.verification import replay

#: The certificates whose verdict was wrong, each with the reason. They must be rejected, and no other may be.
WRONG = {"facts/binomial_symmetry.json": "binomial(-1, 2) is 1, and binomial(-1, -3) is 0"}
#: Those whose verdict is right but whose proof lacks a part that the kernel now asks for. `verify` proves them again.
MIGRATED = {"cases/attention/attention.log_e_sup.json", "library/attention/attention.log_e_sup.json"}


@cache
def members():
    with tarfile.open(Path(__file__).with_name("format1.tar.xz")) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive}


def certificates():
    return {name: content for name, content in members().items() if "/" in name}


@cache
def kernel():
    return json.loads(members()["kernel.json"])


@room_to_recurse()
def fault(name):
    """What is amiss with the replay of a certificate, or an empty text."""
    if name in MIGRATED:
        (found,) = replay(name, json.loads(members()[name]), 120)
        return "" if found.migrated else f"not migrated: {found.rejection}"
    try:
        verify(json.loads(members()[name]))
    except Rejected as rejection:
        return "" if name in WRONG else f"rejected: {rejection}"
    return f"accepted, although {WRONG[name]}" if name in WRONG else ""


def main(parts):
    """With arguments, replays only the certificates whose name has one of them."""
    sys.set_int_max_str_digits(0)
    names = [name for name in certificates() if not parts or any(part in name for part in parts)]
    faults = 0
    for name in names:
        if found := fault(name):
            faults += 1
            print(f"{name}: {found}", flush=True)
    print(f"{len(names)} stored certificates, {faults} amiss")
    return int(faults > 0 or not names)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
