"""Collect a config's, a report's or a plan's flows as tests, when pytest is given the file by name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from web3sentinel.errors import UsageError
from web3sentinel.pytest_plugin.targets import target_of

if TYPE_CHECKING:
    from web3sentinel.pytest_plugin.cases import Case, Runner

_FILE_NAMES = ("*web3sentinel*.toml", "*report.json", "*plan.json")
_NAMED = pytest.StashKey[set[Path]]()


def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    # Not pytest's own initial paths, which leave out a file whose folder is named too.
    paths = (config.invocation_params.dir / argument.partition("::")[0] for argument in config.args)
    config.stash[_NAMED] = {path.resolve() for path in paths if any(map(path.match, _FILE_NAMES))}


@pytest.hookimpl(tryfirst=True)
def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    """A run's folder is hidden, and `pytest .` would not look inside."""
    on_the_way = any(collection_path.resolve() in file.parents for file in config.stash[_NAMED])
    return False if on_the_way else None


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    if any(file_path.resolve() == file for file in parent.config.stash[_NAMED]):
        return FlowFile.from_parent(parent, path=file_path)
    return None


class FlowFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from web3sentinel.pytest_plugin.cases import cases_in, name_of

        try:
            target, cases = cases_in(self.path)
        except UsageError as error:
            raise self.CollectError(str(error)) from None
        self.add_marker(pytest.mark.dapp(**target.model_dump(exclude_defaults=True)))
        seen = Counter[str]()
        for case in cases:
            seen[name := name_of(case)] += 1
            unique = name if seen[name] == 1 else f"{name} ({seen[name]})"
            yield FlowItem.from_parent(self, name=unique, callobj=_test_of(case))


class FlowItem(pytest.Function):
    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def _test_of(case: Case) -> Any:
    def test(
        request: pytest.FixtureRequest, _web3sentinel_runner: Runner, tmp_path: Path, output_path: str
    ) -> None:
        _web3sentinel_runner.test(case, target_of(request.node), request.node, tmp_path, Path(output_path))

    return test


@pytest.fixture(scope="session")
def _web3sentinel_runner(_web3sentinel_worker: Any, pytestconfig: pytest.Config) -> Iterator[Runner]:
    from web3sentinel.pytest_plugin.cases import Runner

    with Runner(_web3sentinel_worker.app, headed=pytestconfig.getoption("headed", False)) as runner:
        yield runner
