"""Certificate files: writing those of a run, and replaying any."""

import json
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from lemmacheck import _tasks
from lemmacheck._files import FileNames, write_atomically
from lemmacheck._inputs import find_files
from lemmacheck._options import Options
from lemmacheck._pool import Pool, Progress, Task
from lemmacheck.reports.findings import Findings, Replay


def write_certificates(findings: Findings, folder: Path) -> None:
    """One file for each decided claim, and one for each step that is a gap and each proved repair."""
    names = FileNames()
    for found in findings.claims:
        stem = Path(found.file).stem.strip("<>")
        outcomes = {
            found.name: found.outcome,
            **{step.name.replace(":", ".line"): step.outcome for step in found.failed_steps},
            **{f"{found.name}.repair{k}": repair.outcome for k, repair in enumerate(found.repairs or (), start=1)},
        }
        for name, outcome in outcomes.items():
            if outcome.certificate is not None:
                path = folder / names.new(f"{stem}.{name}", ".json")
                write_atomically(path, json.dumps(outcome.certificate).encode() + b"\n")


def replay_certificates(paths: Iterable[str], options: Options, watch: Callable[[Progress], None]) -> list[Replay]:
    """A folder without certificates is rejected, or a wrong path would pass for success."""
    found = {path: find_files(path, [".json"]) for path in paths}
    files = dict.fromkeys(file for files in found.values() for file in files)
    tasks = [Task(file, partial(_tasks.replay, file), options.timeout) for file in files]
    with Pool[Replay](_tasks.load_kernel, options.jobs) as pool:
        for task in tasks:
            pool.add(task)
        pool.run(watch, total=len(tasks))
    return [
        *(
            task.result or Replay(task.name, f"the replay {task.end.trouble if task.end else 'did not end'}")
            for task in tasks
        ),
        *(Replay(path, "this folder holds no .json file") for path, files in found.items() if not files),
    ]
