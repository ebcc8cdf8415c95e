"""Runs the shards of a batch on a Dask cluster. respin carries this file and starts it.

Arguments: SETTINGS_AS_JSON PROGRAM ARGUMENT...
Each line of standard output is an `Event` of `events.rs`. The end of standard input cancels.
"""

from __future__ import annotations

import asyncio
import json
import logging
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NoReturn, TypedDict

RETRIES = 2
CONNECT_SECONDS = 10.0
# Several for each thread, so that the threads end at about the same time.
SHARDS_PER_THREAD = 4
URL_VARIABLE = "RESPIN_REMOTE_CACHE"


class Settings(TypedDict):
    scheduler: str
    version: str
    modules: int
    shards: int | None
    worker_timeout: float


# Dask logs the arguments of a task that fails, and the URL may hold a password.
@dataclass(repr=False)
class Job:
    """What all shards have in common."""

    topic: str
    version: str
    program: str
    arguments: list[str]
    folder: str
    remote_cache: str | None


class Refusal(Exception):
    """The batch cannot go on."""


class Crash(Exception):
    """respin ended before its shard did."""


# On a worker.


def find_respin(job: Job, worker: str) -> str:
    """The worker's respin, which must be the client's build."""
    named = os.environ.get("RESPIN_BINARY")
    found = shutil.which(named) if named else shutil.which(job.program) or shutil.which("respin")
    if not found:
        places = f"RESPIN_BINARY (`{named}`)" if named else f"`{job.program}` or on its PATH"
        raise Refusal(f"{worker} has no respin at {places}")
    if not os.path.isdir(job.folder):
        raise Refusal(f"{worker} has no folder `{job.folder}`, so it does not share the files")
    try:
        answer = subprocess.run([found, "--version"], capture_output=True, check=False, timeout=60)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Refusal(f"{worker} cannot run `{found}`: {error}") from None
    version = answer.stdout.decode(errors="replace").strip()
    if version != job.version:
        raise Refusal(
            f"{worker} has another build: its `{found}` is `{version}`, not `{job.version}`"
        )
    return os.path.abspath(found)


def title(worker: Any) -> str:
    is_named = worker.name != worker.address
    return f"worker `{worker.name}`" + (f" at {worker.address}" if is_named else "")


def objection(job: Job, dask_worker: Any) -> str | None:
    try:
        find_respin(job, title(dask_worker))
    except Refusal as refusal:
        return str(refusal)
    return None


def run_shard(job: Job, shard: str) -> list[str]:
    """Returns the shard's events. They are also published as they come, for the progress bar."""
    from distributed import get_worker

    worker: Any = get_worker()
    try:
        # The worker may have joined after the others were checked.
        program = find_respin(job, title(worker))
    except Refusal as refusal:
        return [event("fatal", str(refusal))]
    environment = dict(os.environ, PWD=job.folder)
    if job.remote_cache is not None:
        environment[URL_VARIABLE] = job.remote_cache
    task, events = worker.state.tasks[worker.get_current_task()], []
    # respin stops when its standard input ends, which it does however the worker dies.
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(
            [program, "batch", "--relay", "--shard", shard, *job.arguments],
            cwd=job.folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            encoding="utf-8",
        ) as process,
    ):
        assert process.stdout
        threading.Thread(target=supervise, args=(process, task, worker), daemon=True).start()
        for line in process.stdout:
            events.append(line.rstrip("\n"))
            worker.log_event(job.topic, events[-1])
        status = process.wait()
        errors.seek(0)
        said = errors.read().decode(errors="replace").rstrip()
    if said:
        events.append(event("said", said))
    if status == 2:
        events.append(event("fatal", f"respin cannot run shard {shard} on {title(worker)}"))
    elif status != 0 and task.state != "cancelled":
        how = f"by signal {-status}" if status < 0 else f"with status {status}"
        raise Crash(f"respin ended {how} on {title(worker)}\n{said}".rstrip())
    return events


def supervise(process: subprocess.Popen[str], task: Any, worker: Any) -> None:
    """Dask never stops a running task, even if its client is gone or its worker is closing."""
    while process.poll() is None:
        if task.state == "cancelled" or worker.status.name in ("closing", "closed"):
            process.terminate()
            return
        time.sleep(0.1)


# On the client.


def event(kind: str, content: str) -> str:
    return json.dumps({kind: content.encode(errors="replace").decode()})


OUTPUT = threading.Lock()


def emit(*lines: str) -> None:
    with OUTPUT:
        sys.stdout.buffer.writelines(line.encode() + b"\n" for line in lines)
        sys.stdout.buffer.flush()


@contextmanager
def deadline(seconds: float, complaint: str) -> Iterator[None]:
    """Dask waits for ever on a peer that has accepted the connection."""
    timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), end, [event("fatal", complaint)])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def connect(settings: Settings) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise Refusal(
            f"`{sys.executable}` has no Dask: {error}\n"
            "help: run `pip install 'dask[distributed]'`, or name another Python in RESPIN_PYTHON"
        ) from None
    logging.disable()
    address, timeout = settings["scheduler"], min(CONNECT_SECONDS, settings["worker_timeout"])
    unreachable = f"cannot reach the scheduler at {address}"
    try:
        # The extra second lets Dask say why, if it knows.
        with deadline(timeout + 1, f"{unreachable}\nit does not answer"):
            # With an address, a client starts no cluster and listens on nothing.
            return Client(address, timeout=timeout, name="respin", direct_to_workers=False)
    except OSError as error:
        raise Refusal(f"{unreachable}\n{error.__cause__ or error}") from None


def run(client: Any, job: Job, settings: Settings) -> None:
    patience = settings["worker_timeout"]
    silence = f"the cluster has not answered for {patience:g} s\nhelp: raise `--worker-timeout`"

    def threads() -> int:
        with deadline(patience, silence):
            return int(sum(client.nthreads().values()))

    with deadline(patience, silence):
        objections = client.run(objection, job, on_error="ignore")
    if refused := sorted(filter(None, objections.values())):
        raise Refusal("\n".join(refused))
    client.subscribe_topic(job.topic, lambda message: emit(message[1]))
    # An adaptive cluster has no workers until it has work.
    count = min(settings["modules"], settings["shards"] or (threads() or 8) * SHARDS_PER_THREAD)
    shards = {
        client.submit(
            run_shard, job, f"{number}/{count}", key=f"{job.topic}-{number}", retries=RETRIES
        ): f"{number}/{count}"
        for number in range(1, count + 1)
    }
    staffed = checked = time.monotonic()
    while shards:
        for future in [future for future in shards if future.done()]:
            if (events := outcome(future, shards[future])) is not None:
                del shards[future]
                emit(*events)
        time.sleep(0.02)
        if time.monotonic() - checked > 0.5:
            checked = time.monotonic()
            if threads():
                staffed = checked
            elif checked - staffed > patience:
                raise Refusal(
                    f"the scheduler has had no workers for {patience:g} s\n"
                    "help: start some with `dask worker`, or raise `--worker-timeout`"
                )


def outcome(future: Any, shard: str) -> list[str] | None:
    """The events of a shard that has ended. `None` if they were lost with their worker."""
    from distributed import KilledWorker

    try:
        events: list[str] = future.result(timeout=CONNECT_SECONDS)
    except asyncio.TimeoutError:
        return None
    except Crash as crash:
        return [event("failed", f"shard {shard} failed {RETRIES + 1} times: {crash}")]
    except KilledWorker:
        return [event("failed", f"shard {shard} failed: each worker that ran it died")]
    return events


def end(last: str) -> NoReturn:
    """The scheduler cancels the tasks of a client whose connection closes."""
    try:
        emit(last)
    finally:
        os._exit(0)


def end_with_input() -> None:
    os.read(0, 1)
    os._exit(0)


def main() -> None:
    threading.Thread(target=end_with_input, daemon=True).start()
    settings: Settings = json.loads(sys.argv[1])
    job = Job(
        topic=f"respin-{uuid.uuid4().hex}",
        version=settings["version"],
        program=sys.argv[2],
        arguments=sys.argv[3:],
        folder=os.getcwd(),
        remote_cache=os.environ.get(URL_VARIABLE),
    )
    try:
        run(connect(settings), job, settings)
    except Refusal as refusal:
        end(event("fatal", str(refusal)))
    except Exception as error:  # noqa: BLE001  Dask passes on whatever a worker or a socket raises.
        end(event("fatal", f"the cluster failed: {type(error).__name__}: {error}"))
    end(json.dumps("done"))


if __name__ == "__main__":
    main()
