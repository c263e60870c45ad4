"""Running statements on the profile's threads, so that a broken one fails alone."""

import contextvars
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TypeVar

from dq.dbt_calls import Client, Table
from dq.errors import DqError
from dq.measure.progress import progress
from dq.measure.statements import Figures, Probe, batches, fuse

T = TypeVar("T")
R = TypeVar("R")


class Executor:
    """Each method answers in the order asked. What failed has its error as its answer."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def each(self, title: str, work: Callable[[T], R], items: Sequence[T]) -> list[R | DqError]:
        alone = [[index] for index in range(len(items))]
        return self._run(title, alone, lambda batch: [work(items[batch[0]])])

    def fetch(self, title: str, queries: Sequence[str]) -> list[Table | DqError]:
        return self.each(title, self._client.query, queries)

    def measure(self, title: str, probes: Sequence[Probe]) -> list[Figures | DqError]:
        def work(batch: list[int]) -> list[Figures]:
            statement = fuse([probes[index] for index in batch])
            return statement.figures(self._client.query(statement.sql).rows[0])

        return self._run(title, batches(probes), work)

    def _run(
        self, title: str, planned: list[list[int]], work: Callable[[list[int]], list[R]]
    ) -> list[R | DqError]:
        """A batch that fails is halved, until the culprit is alone."""
        answers: dict[int, R | DqError] = {}
        total = sum(map(len, planned))
        running: dict[Future[list[R]], list[int]] = {}
        # dbt keeps an invocation's state in context variables.
        context = contextvars.copy_context()
        with ThreadPoolExecutor(self._client.threads) as pool, progress(title, total) as advance:

            def start(batch: list[int]) -> None:
                running[pool.submit(context.copy().run, work, batch)] = batch

            try:
                waiting = planned[::-1]
                while waiting or running:
                    while waiting and len(running) < 2 * self._client.threads:
                        start(waiting.pop())
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        batch = running.pop(future)
                        try:
                            answers.update(zip(batch, future.result(), strict=True))
                        except DqError as error:
                            if len(batch) > 1:
                                waiting += batch[len(batch) // 2 :], batch[: len(batch) // 2]
                                continue
                            answers[batch[0]] = error
                        advance(len(batch))
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                # A thread may be between two queries when it is first told to stop.
                while unfinished := [each for each in running if not each.done()]:
                    self._client.cancel()
                    wait(unfinished, timeout=0.5)
                raise
        return [answers[index] for index in range(total)]
