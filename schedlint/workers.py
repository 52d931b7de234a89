"""Runs independent jobs in forked processes, which inherit everything and send back only their results."""

import copyreg
import os
import signal
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import BufferedReader, BufferedWriter, FileIO
from types import MappingProxyType
from typing import Any, TypeVar

from schedlint.diagnostics.issue import InputError
from schedlint.kube.refs import NOTHING

MOST_SHARED = 256  # a job is handed out as one byte

_Result = TypeVar("_Result")
_inherited: list[Callable[[int], Any]] = []


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def stop_signals() -> list[signal.Signals]:
    """The signals besides Ctrl-C that end a run. Under nohup, SIGHUP stays ignored."""
    hangs_up = hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN
    return [signal.SIGTERM, signal.SIGHUP] if hangs_up else [signal.SIGTERM]


def run_jobs(job: Callable[[int], _Result], count: int, processes: int) -> Iterator[_Result]:
    """`job(0)`, `job(1)` and so on, in that order."""
    if min(count, processes) < 2 or not hasattr(os, "fork"):
        yield from map(job, range(count))
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import active_children, get_context

    others = set(active_children())
    try:
        pool = ProcessPoolExecutor(min(count, processes), get_context("fork"), _start, (job,))
    except (OSError, NotImplementedError):  # a sandbox without semaphores
        yield from map(job, range(count))
        return
    try:
        # Not pool.map: it cancels futures as it unwinds, on which a pool that loses a worker prints a traceback.
        waiting = deque(pool.submit(_run, index) for index in range(count))
        while waiting:
            yield waiting.popleft().result()
    except BrokenProcessPool:
        raise InputError("a worker process was killed, perhaps for lack of memory; try --jobs 1") from None
    except BaseException:
        # A signal may have reached this process alone, and the shutdown would wait for the jobs that are running.
        for worker in set(active_children()) - others:
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def share_jobs(
    job: Callable[[int], _Result], count: int, processes: int, on_start: Callable[[int], None] | None = None
) -> list[_Result]:
    """For at most `MOST_SHARED` short jobs that start no program, where a pool would cost what it saves.

    This process takes part, and at the end does any job that a worker took and did not finish.
    """
    done: dict[int, _Result] = {}

    def do(index: int) -> None:
        if on_start:
            on_start(index)
        done[index] = job(index)

    if min(count, processes) > 1 and hasattr(os, "fork"):
        tickets, sink = _pipe()
        with sink:
            sink.write(bytes(range(count)))
        with tickets, ExitStack() as workers:
            answers: list[FileIO] = []
            with suppress(OSError):  # no more processes are to be had
                while len(answers) + 1 < min(count, processes):
                    answers.append(workers.enter_context(_worker(job, tickets)))
            for index in _taken(tickets):
                do(index)
            for answer in answers:
                done.update(_results(answer))
    for index in range(count):
        if index not in done:
            do(index)
    return [done[index] for index in range(count)]


def _taken(tickets: FileIO) -> Iterator[int]:
    while ticket := tickets.read(1):
        yield ticket[0]


def _results(answer: FileIO) -> Iterator[tuple[int, Any]]:
    import pickle

    stream = BufferedReader(answer)
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(stream)


def _pipe() -> tuple[FileIO, FileIO]:
    reading, writing = os.pipe()
    return FileIO(reading), FileIO(writing, "w")


@contextmanager
def _worker(job: Callable[[int], Any], tickets: FileIO) -> Iterator[FileIO]:
    """Takes jobs until none is left, and only then writes their results, since a full pipe would stop it."""
    import pickle

    answer, sink = _pipe()
    with answer:
        with sink:
            if not (child := os.fork()):
                try:
                    answer.close()
                    _allow_pickling()
                    results = [pickle.dumps((index, job(index))) for index in _taken(tickets)]
                    with BufferedWriter(sink) as stream:
                        stream.writelines(results)
                finally:
                    os._exit(0)
        try:
            yield answer
        finally:
            with suppress(ProcessLookupError, ChildProcessError):  # a caller of the API may have reaped it
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)


def _allow_pickling() -> None:
    copyreg.pickle(MappingProxyType, lambda mapping: (_read_only, (dict(mapping),)))
    # By default a NamedTuple is made again by Python code, and most of what is sent is one.
    for kind in tuple.__subclasses__():
        if kind.__module__.startswith(f"{__package__}.") and "__reduce__" not in vars(kind):
            copyreg.pickle(kind, lambda value: (tuple.__new__, (type(value), tuple(value))))


def _start(job: Callable[[int], Any]) -> None:
    from threading import Thread

    # Ctrl-C reaches the whole process group. The parent reports it.
    _when_stopped(signal.SIG_DFL)
    Thread(target=_end_with_parent, daemon=True).start()
    _allow_pickling()
    _inherited.append(job)


def _end_with_parent() -> None:
    """A worker whose parent was killed would wait for its next job for ever."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGINT)


def _read_only(mapping: dict[Any, Any]) -> Any:
    return MappingProxyType(mapping) if mapping else NOTHING


def _run(index: int) -> Any:
    """An interrupted job unwinds first, which stops any program that it started."""
    try:
        _when_stopped(_unwind)
        return _inherited[0](index)
    except KeyboardInterrupt:
        os._exit(1)
    finally:
        _when_stopped(signal.SIG_DFL)


def _unwind(*_: object) -> None:
    _when_stopped(lambda *_: None)  # with SIG_IGN, Python prints a traceback for a signal that is already on its way
    raise KeyboardInterrupt


def _when_stopped(handler: Callable[..., None] | signal.Handlers) -> None:
    """Once one worker has ended, the pool terminates the others."""
    for number in (signal.SIGINT, *stop_signals()):
        signal.signal(number, handler)
