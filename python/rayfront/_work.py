"""Runs the extension's work on a thread, while the caller's own shows progress and hears Ctrl-C.

Compiling a shader or building a BVH cannot be cut short. After Ctrl-C the thread finishes that step by
itself and then ends, and the interpreter waits for it before it exits.
"""

import os
import sys
import threading
import time
import warnings
from collections.abc import Callable
from typing import Any, Self, TypeAlias, TypeVar

from . import _native

Progress: TypeAlias = bool | Callable[[float], object] | None
"""True for a bar, False for none, or a function that gets the share that is done. With None, work that
takes over a second gets a bar in a terminal or a notebook."""

POLL_SECONDS = 0.05
SECONDS_BEFORE_BAR = 1.0
T = TypeVar("T")


class RenderWarning(UserWarning):
    """Something was left out or approximated, or an option has no effect."""


def warn(message: str) -> None:
    """Points at the first caller outside this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, RenderWarning, stacklevel=level)


def _is_watched() -> bool:
    is_notebook = "ipykernel" in sys.modules
    return is_notebook or (sys.stderr is not None and sys.stderr.isatty())


class Meter:
    """Shows the progress of one call."""

    def __init__(self, label: str, progress: Progress) -> None:
        if not (progress is None or isinstance(progress, bool) or callable(progress)):
            raise TypeError(f"progress must be True, False, None or a function, not {type(progress).__name__}")
        self._label, self._progress, self._start = label, progress, time.monotonic()
        self._bar: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def show(self, done: float) -> None:
        if callable(self._progress):
            self._progress(done)
            return
        is_long = time.monotonic() - self._start > SECONDS_BEFORE_BAR
        if self._bar is None and (self._progress or (self._progress is None and is_long and _is_watched())):
            # Importing it takes longer than a small render.
            from tqdm.auto import tqdm

            layout = "{l_bar}{bar}| {elapsed}<{remaining}"
            self._bar = tqdm(desc=self._label, total=1.0, bar_format=layout, leave=self._progress is True)
        if self._bar is not None:
            self._bar.update(min(done, 1.0) - self._bar.n)


def run(work: Callable[[_native.Task], T | None], show: Callable[[float], object] = lambda _: None) -> T:
    """`show` gets the task's progress now and then. `work` returns None only once it is cancelled."""
    task, finished = _native.Task(), threading.Event()
    results: list[Any] = []
    errors: list[BaseException] = []

    def body() -> None:
        try:
            results.append(work(task))
        except BaseException as error:  # noqa: BLE001 - raised again below
            errors.append(error)
        finally:
            finished.set()

    try:
        try:
            threading.Thread(target=body, name="rayfront", daemon=False).start()
        except RuntimeError:
            # The interpreter is exiting, or can have no more threads.
            body()
        while not finished.wait(POLL_SECONDS):
            show(task.done())
    except BaseException:
        task.cancel()
        raise
    for message in task.take_warnings():
        warn(message)
    if errors:
        raise errors.pop()
    result: T = results.pop()
    return result
