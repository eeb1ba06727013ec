"""Tasks on threads of this process, for work that mostly waits."""

import queue
import threading
from collections.abc import Callable, Generator, Iterator
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")


def in_threads(
    function: Callable[[T], R], tasks: Iterator[T], count: int
) -> Generator[R, None, None]:
    """Results as they come. Unlike an executor's threads, these do not make Ctrl-C wait."""
    todo, done, running = queue.SimpleQueue[Any](), queue.SimpleQueue[Any](), 0

    def work() -> None:
        while (task := todo.get()) is not None:
            try:
                done.put((function(task), None))
            except BaseException as error:
                done.put((None, error))

    threads = 0
    try:
        while True:
            while running < count and (task := next(tasks, None)) is not None:
                todo.put(task)
                running += 1
                if threads < running:
                    threading.Thread(target=work, daemon=True).start()
                    threads += 1
            if not running:
                return
            result, error = done.get()
            running -= 1
            if error:
                raise error
            yield result
    finally:
        for _ in range(threads):
            todo.put(None)
