"""Many recordings at once, on this machine's cores or on a Dask cluster."""

import hashlib
import logging
import multiprocessing
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from gazeline.core.errors import GazelineError
from gazeline.core.files import check_output
from gazeline.core.processes import end_with_parent
from gazeline.model.runtime import Model
from gazeline.recording.job import Job, do
from gazeline.recording.online import read_sessions
from gazeline.recording.provenance import Provenance, read_provenance

log = logging.getLogger(__name__)


def key(*facts: object) -> str:
    return hashlib.sha256(repr(facts).encode(errors="backslashreplace")).hexdigest()[:12]


def state_of(path: Path | None) -> object:
    if path is None or not path.exists():
        return None
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return [
        (file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.exists()
    ]


def portable(template: Job) -> tuple[Job, object]:
    """As a worker in another folder needs it, and all of its settings that change the rows."""
    model = Model(template.model)
    job = replace(
        template,
        profiles=tuple(path.resolve() for path in template.profiles),
        model=template.model if model.name == template.model else str(model.path.resolve()),
        threads=template.threads or 1,
    )
    looks = [state_of(path) for path in job.profiles]
    return job, (job.setup, looks, model.identity, job.mirrored, job.rotate, job.scene, job.people)


def plan_sessions(template: Job, table: Path, folder: Path, force: bool) -> list[Job]:
    """A recording for each participant, under their name."""
    template, settings = portable(template)
    sessions, jobs = read_sessions(table), []
    inputs = {path.resolve() for one in sessions for path in (table, *one.files) if path}
    for session in sessions:
        output = (folder / f"{session.participant}.csv").resolve()
        if output in inputs:
            raise GazelineError(f"{output} is an input. Choose another folder.")
        if output.exists() and read_provenance(output).job_key is None:
            check_output(output, force=force)
        given = session.screen, session.listing.offset_s, [state_of(f) for f in session.files]
        source, job_key = str(session.listing.video), key(settings, given)
        jobs.append(
            replace(template, source=source, output=output, session=session, job_key=job_key)
        )
    return jobs


def plan(template: Job, sources: Sequence[str], folder: Path) -> list[Job]:
    """Each input gets its own name, and keeps it from run to run whatever else is in the list."""
    template, settings = portable(template)
    jobs, taken = [], set()
    for source, stem in {
        Path(name).resolve(): Path(name).absolute().stem for name in sources
    }.items():
        source_key = key(str(source))
        plain = folder / f"{stem}.csv"
        marked = folder / f"{stem}-{source_key[:6]}.csv"
        foreign = plain.exists() and read_provenance(plain).source_key != source_key
        output = marked if marked.exists() or foreign or plain.name.lower() in taken else plain
        taken.add(output.name.lower())
        jobs.append(
            replace(
                template,
                source=str(source),
                output=output.resolve(),
                source_key=source_key,
                job_key=key(settings, state_of(source)),
            )
        )
    return jobs


def attempt(job: Job, force: bool) -> tuple[bool, str]:
    """Whether the job's output is now whole, and a line that says what happened."""
    assert job.output
    try:
        before = read_provenance(job.output)
        if job.output.exists() and before.complete and not force:
            if before.job_key != job.job_key:
                raise GazelineError(
                    f"{job.output.name} is of other content or settings; --force replaces it."
                )
            return True, f"{job.output.name} is already finished."
        frames, answered = do(job)
    except (GazelineError, OSError) as error:
        return False, str(error)
    except MemoryError:
        return False, "memory ran out."
    found = findings(read_provenance(job.output)) if job.session else ""
    return True, f"{job.output.name}: gaze in {answered} of {frames} frames.{found}"


def findings(known: Provenance) -> str:
    """Of an online session."""
    assert known.calibration
    error_deg, how = (
        known.error_deg_at(0),
        "by the checks" if known.measured else "by its own looks",
    )
    error = "unknown" if error_deg is None else f"{error_deg:.1f}° ({how})"
    return " ".join([f" The error is {error}.", *known.calibration.corrected])


@contextmanager
def executor(jobs: int, scheduler: str | None) -> Iterator[Executor]:
    if scheduler is None:
        pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), end_with_parent)
        try:
            yield pool
        finally:
            for worker in multiprocessing.active_children():
                worker.terminate()
            pool.shutdown(cancel_futures=True)
        return
    from distributed import Client

    try:
        client = Client(scheduler, timeout=15)
    except (OSError, ValueError) as error:
        raise GazelineError(
            f"The Dask scheduler at {scheduler} cannot be reached: {error}"
        ) from None
    with client:
        yield client.get_executor(pure=False)


def run_all(jobs: Sequence[Job], processes: int, scheduler: str | None, force: bool) -> int:
    """Returns how many failed."""
    failed = 0
    with executor(min(processes, len(jobs)), scheduler) as pool:
        futures = {pool.submit(attempt, job, force): job for job in jobs}
        for future in as_completed(futures):
            try:
                whole, outcome = future.result()
            except BrokenExecutor:
                whole, outcome = False, "its process died; run the command again to go on."
            job = futures[future]
            name = job.session.participant if job.session else Path(job.source).name
            log.info("%s: %s", name, outcome)
            failed += not whole
    return failed
