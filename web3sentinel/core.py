"""The one event loop that serves chains, wallets and the guard, and the two faces over it.

Every class is written once, with `async def` methods marked `@verb`. As written it is the async API.
Mixing in `Blocking` makes the sync API: the same verbs then wait for their result.
"""

import asyncio
import inspect
import logging
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Generator, Iterable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from functools import cache, update_wrapper, wraps
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, cast, overload

P = ParamSpec("P")
T = TypeVar("T")

_THREAD_NAME = "web3sentinel-core"
_starting = threading.Lock()
SILENT_LOG = logging.Logger("web3sentinel", logging.CRITICAL)
"""For aiohttp's servers, which log requests that may hold a secret, and races of their own as they close."""


@cache
def _start_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=_THREAD_NAME, daemon=True).start()
    return loop


def core_loop() -> asyncio.AbstractEventLoop:
    with _starting:
        return _start_loop()


def _on_core_thread() -> bool:
    return threading.current_thread().name == _THREAD_NAME


def block_on(work: Coroutine[Any, Any, T]) -> T:
    """Run `work` on the core loop and wait for it."""
    future = asyncio.run_coroutine_threadsafe(work, core_loop())
    try:
        return future.result()
    finally:
        future.cancel()  # Ctrl-C must not leave the work running


async def on_core(work: Coroutine[Any, Any, T]) -> T:
    """Run `work` on the core loop, from any loop."""
    if _on_core_thread():
        return await work
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, core_loop()))


async def either(result: Awaitable[T]) -> T:
    """The result of a call to either face, ours or Playwright's. Typed as the async one."""
    return await result if inspect.iscoroutine(result) else cast(T, result)


@asynccontextmanager
async def task_group() -> AsyncIterator[asyncio.TaskGroup]:
    """The first error ends the other tasks, and is raised as it is rather than in a group."""
    try:
        async with asyncio.TaskGroup() as group:
            yield group
    except BaseExceptionGroup as errors:
        raise errors.exceptions[0] from errors.exceptions[0].__cause__


async def all_of(work: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    async with task_group() as group:
        tasks = [group.create_task(one) for one in work]
    return [task.result() for task in tasks]


def finish(work: Coroutine[Any, Any, T]) -> T:
    """Run, on this thread, a coroutine that only calls sync faces and so never suspends."""
    __tracebackhide__ = True
    try:
        work.send(None)
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]
    work.close()
    raise TypeError("an async object was given to the sync API: use web3sentinel.async_api")


class Blocking:
    """Marks a class of the sync API."""


class verb(Generic[P, T]):
    """A method that runs on the core loop, whichever thread calls it."""

    def __init__(self, method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]) -> None:
        self._method = method
        update_wrapper(self, method)  # type: ignore[arg-type]

    @overload
    def __get__(self, instance: None, owner: type) -> Callable[..., Coroutine[Any, Any, T]]: ...
    @overload
    def __get__(self, instance: Blocking, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, instance: object, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, instance: object, owner: type) -> Any:
        if instance is None:
            return self._method
        method = self._method.__get__(instance, owner)

        @wraps(method)
        def call(*args: P.args, **kwargs: P.kwargs) -> Any:
            __tracebackhide__ = True
            blocking = isinstance(instance, Blocking) and not _on_core_thread()
            return self._dispatch(method(*args, **kwargs), blocking)

        return call

    def _dispatch(self, work: Coroutine[Any, Any, T], blocking: bool) -> Any:
        return block_on(work) if blocking else on_core(work)


class page_verb(verb[P, T]):
    """A method that touches Playwright objects, and so stays on the caller's thread.

    It must wrap every call to Playwright, or to a verb, in `either`.
    """

    def _dispatch(self, work: Coroutine[Any, Any, T], blocking: bool) -> Any:
        __tracebackhide__ = True
        return finish(work) if blocking else work


class Scope(Generic[T]):
    """An async context manager run on the core loop, for `with` and `async with` alike."""

    def __init__(self, manager: AbstractAsyncContextManager[T]) -> None:
        self._manager = manager

    def __enter__(self) -> T:
        return block_on(self._manager.__aenter__())

    def __exit__(self, *error: Any) -> None:
        block_on(self._manager.__aexit__(*error))

    async def __aenter__(self) -> T:
        return await on_core(self._manager.__aenter__())

    async def __aexit__(self, *error: Any) -> None:
        await on_core(self._manager.__aexit__(*error))


class Resource:
    """Something to start and close, by `with`, `async with`, or `start()` and `close()`."""

    _cleanup: AsyncExitStack | None = None

    async def _open(self, cleanup: AsyncExitStack) -> None:
        """Acquire what is needed, and put its release on `cleanup`."""

    @property
    def started(self) -> bool:
        return self._cleanup is not None

    @verb
    async def start(self) -> None:
        if self.started:
            return
        async with AsyncExitStack() as cleanup:
            await self._open(cleanup)
            self._cleanup = cleanup.pop_all()

    @verb
    async def close(self) -> None:
        cleanup, self._cleanup = self._cleanup, None
        if cleanup is not None:
            await cleanup.aclose()

    def __enter__(self) -> Self:
        block_on(Resource.start(self))
        return self

    def __exit__(self, *error: object) -> None:
        block_on(Resource.close(self))

    async def __aenter__(self) -> Self:
        await on_core(Resource.start(self))
        return self

    async def __aexit__(self, *error: object) -> None:
        await on_core(Resource.close(self))

    def __await__(self) -> Generator[Any, None, Self]:
        return self.__aenter__().__await__()
