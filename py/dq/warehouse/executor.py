"""Running statements on the profile's threads, so that a broken one fails alone."""

import contextvars
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from queue import SimpleQueue
from typing import TypeVar

from dq.dbt import Client, QueryResult
from dq.model.errors import DqError
from dq.warehouse.progress import progress
from dq.warehouse.statements import Figures, Probe, batches, fuse

T = TypeVar("T")
R = TypeVar("R")


class Executor:
    """Each method answers in the order asked. What failed has its error as its answer."""

    def __init__(self, client: Client, pool: ThreadPoolExecutor) -> None:
        self._client, self._pool = client, pool

    def each(self, title: str, work: Callable[[T], R], items: Sequence[T]) -> list[R | DqError]:
        alone = ([index] for index in range(len(items)))
        return self._run(title, len(items), alone, lambda batch: [work(items[batch[0]])])

    def fetch(self, title: str, queries: Sequence[str]) -> list[QueryResult | DqError]:
        return self.each(title, self._client.query, queries)

    def measure(self, title: str, probes: Sequence[Probe]) -> list[Figures | DqError]:
        return self.measure_groups(title, len(probes), [probes])

    def measure_groups(
        self,
        title: str,
        total: int,
        groups: Iterable[Sequence[Probe]],
        take: Callable[[int, Figures], None] = lambda *_: None,
    ) -> list[Figures | DqError]:
        """Only probes of one group share a scan.

        The warehouse works on while this thread makes the next group, or hands a probe's figures to `take`.
        """
        probes: list[Probe] = []

        def planned() -> Iterator[list[int]]:
            for group in groups:
                first = len(probes)
                probes.extend(group)
                yield from ([first + index for index in batch] for batch in batches(group))

        def work(batch: list[int]) -> list[Figures]:
            statement = fuse([probes[index] for index in batch])
            return statement.figures(self._client.query(statement.sql).rows[0])

        return self._run(title, total, planned(), work, take)

    def _run(
        self,
        title: str,
        total: int,
        planned: Iterable[list[int]],
        work: Callable[[list[int]], list[R]],
        take: Callable[[int, R], None] = lambda *_: None,
    ) -> list[R | DqError]:
        """A batch that fails is halved, until the culprit is alone."""
        answers: dict[int, R | DqError] = {}
        running: dict[Future[list[R]], list[int]] = {}
        finished: SimpleQueue[Future[list[R]]] = SimpleQueue()

        def start(batch: list[int]) -> None:
            # dbt keeps an invocation's state in context variables.
            future = self._pool.submit(contextvars.copy_context().run, work, batch)
            running[future] = batch
            future.add_done_callback(finished.put)

        def collect(advance: Callable[[int], None]) -> None:
            future = finished.get()
            batch = running.pop(future)
            try:
                found = future.result()
            except DqError as error:
                if len(batch) > 1:
                    start(batch[: len(batch) // 2])
                    start(batch[len(batch) // 2 :])
                    return
                answers[batch[0]] = error
            else:
                for index, answer in zip(batch, found, strict=True):
                    answers[index] = answer
                    take(index, answer)
            advance(len(batch))

        try:
            with progress(title, total) as advance:
                for batch in planned:
                    start(batch)
                    while not finished.empty():
                        collect(advance)
                while running:
                    collect(advance)
        except BaseException:
            # A thread may be between two queries when it is first told to stop.
            while unfinished := [each for each in running if not (each.cancel() or each.done())]:
                self._client.cancel()
                wait(unfinished, timeout=0.5)
            raise
        return [answers[index] for index in range(len(answers))]


@contextmanager
def open_executor(client: Client) -> Iterator[Executor]:
    try:
        with ThreadPoolExecutor(client.threads) as pool:
            yield Executor(client, pool)
    finally:
        client.close()
