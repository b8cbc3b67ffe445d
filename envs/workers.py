"""Jobs side by side, each worker with an environment of its own."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from threading import Lock, get_ident
from typing import TypeVar

from maniegs.base.console import track
from maniegs.evaluation.rollout import Env

Result = TypeVar("Result")


def run_jobs(
    jobs: Sequence[tuple[str, int]],
    make_env: Callable[[str], Env],
    work: Callable[[Env, str, int], Result],
    finished: Callable[[Result], None],
    *,
    workers: int,
    title: str,
) -> None:
    """Call `work` for each task and episode number, and `finished` with each result.

    Threads are enough, as RLBench has its own processes. `finished` runs in the caller's thread,
    so an episode that an error or Ctrl-C cuts short is never taken for a result.
    """
    envs = _ThreadEnvs(make_env)
    with ThreadPoolExecutor(workers) as pool:
        try:
            futures = [pool.submit(lambda job: work(envs.of(job[0]), *job), job) for job in jobs]
            completed = as_completed(futures)
            for _ in track(jobs, title):
                finished(next(completed).result())
        finally:
            envs.close()


class _ThreadEnvs:
    def __init__(self, make_env: Callable[[str], Env]) -> None:
        self._make_env = make_env
        self._open: dict[int, tuple[str, Env]] = {}
        self._closed = False
        self._lock = Lock()

    def of(self, task: str) -> Env:
        """The calling thread's environment, replaced when its task changes."""
        with self._lock:
            if self._closed:
                raise CancelledError
            current, env = self._open.get(get_ident(), (None, None))
            if env is None or current != task:
                if env is not None:
                    env.close()
                self._open[get_ident()] = task, (env := self._make_env(task))
            return env

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for _, env in self._open.values():
                env.close()
