"""Certificate files: writing those of a run, and replaying any."""

import json
import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from lemmacheck.claims.syntax.grammar import room_to_recurse
from lemmacheck.formats.files import FileNames, is_ours, require_output_folder, require_replaceable, write_output
from lemmacheck.reports.findings import DocumentFindings, Findings, Replay
from lemmacheck.run.inputs import Input, find_files
from lemmacheck.run.options import Options
from lemmacheck.workers.pool import Pool, Progress, Task
from lemmacheck.workers.replays import Replayer
from lemmacheck.workers.tasks import load_kernel
from lemmacheck.workers.verification import replay, replay_file

_AFTER_STEM = re.compile(r"(\.line\d+)?(\.repair\d+)?(-\d+)?\.json$")


def require_room_for_certificates(inputs: Iterable[Input], options: Options, folder: Path, force: bool) -> None:
    """Raises `OSError` if a certificate of this run could not be written, or might replace a file that is not ours."""
    require_output_folder(folder)
    stems = {
        FileNames().new(f"{_stem(source.document.file)}.{problem.claim.name}", "").lower()
        for source in inputs
        for problem in source.document.problems
        if options.selects(problem.claim.name)
    }
    for path in sorted(folder.iterdir()):
        name = path.name.lower()
        if name.endswith(".json") and not stems.isdisjoint([name.removesuffix(".json"), _AFTER_STEM.sub("", name)]):
            require_replaceable(path, force)


def write_certificates(findings: Findings, options: Options, folder: Path, force: bool = False) -> list[Path]:
    """One file for each decided claim, and one for each step that is a gap and each proved repair.

    Those of earlier runs on the same claims go. Returns the other JSON files of the folder, which `verify` reads too.
    """
    names, certificates = FileNames(), {}
    for found in findings.claims:
        outcomes = {
            found.name: found.outcome,
            **{step.name.replace(":", ".line"): step.outcome for step in found.failed_steps},
            **{
                f"{name.replace(':', '.line')}.repair{k}": repair.outcome
                for name, repairs in [(found.name, found.repairs), *((s.name, s.repairs) for s in found.steps)]
                for k, repair in enumerate(repairs or (), start=1)
            },
        }
        for name, outcome in outcomes.items():
            if outcome.certificate is not None:
                certificates[names.new(f"{_stem(found.file)}.{name}", ".json")] = outcome.certificate
    others = []
    for path in sorted(folder.glob("*.json")):
        if path.name not in certificates:
            if any(_outdates(document, path, options, force) for document in findings.documents):
                path.unlink()
            else:
                others.append(path)
    for name, certificate in certificates.items():
        write_output(folder / name, json.dumps(certificate).encode() + b"\n", force)
    return others


def _stem(file: str) -> str:
    return Path(file).stem.strip("<>")


def _outdates(document: DocumentFindings, path: Path, options: Options, force: bool) -> bool:
    """Whether the file is a certificate of one of the document's claims that was just checked, or that is gone."""
    named = {path.stem, _AFTER_STEM.sub("", path.name)}
    for found in document.claims:
        if FileNames().new(f"{_stem(found.file)}.{found.name}", "") in named:
            return not found.interrupted and (is_ours(path) or (force and not path.is_dir()))
    stem, _, claim = _AFTER_STEM.sub("", path.name).rpartition(".")
    is_its_own = stem == FileNames().new(_stem(document.file), "")
    return is_its_own and bool(document.sha256) and options.selects(claim) and is_ours(path)


def replay_certificates(
    sources: Iterable[str | tuple[str, object]], options: Options, watch: Callable[[Progress], None]
) -> list[Replay]:
    """Each source is a path, or a label with a certificate.

    A folder without certificates is rejected, or a wrong path would pass for success.
    """
    tasks: list[Task[Replay]] = []
    seen: set[str] = set()
    empty_folders = []
    for source in sources:
        if isinstance(source, tuple):
            tasks.append(Task(source[0], partial(replay, *source, options.timeout), options.timeout))
        elif files := find_files(source, [".json"]):
            new = (file for file in files if file not in seen)
            tasks += [Task(file, partial(replay_file, file, options.timeout), options.timeout) for file in new]
            seen.update(files)
        else:
            empty_folders.append(Replay(source, "this folder holds no .json file"))
    ended: list[Task[Replay]] = []
    with room_to_recurse(), Pool(options.jobs) as pool:
        replayer = Replayer(pool, load_kernel)
        for task in tasks:
            replayer.add(task, partial(ended.append, task))
        while len(ended) < len(tasks):
            replayer.start_batches()
            watch(Progress(len(ended), len(tasks), pool.running))
            pool.step()
    return [*map(_replay_of, tasks), *empty_folders]


def _replay_of(task: Task[Replay]) -> Replay:
    if task.result is not None:
        return task.result
    return Replay(task.name, f"the replay {task.end.trouble if task.end else 'did not end'}")
