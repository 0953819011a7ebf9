"""`open` and `record`: boot the app, give a person the window, and write down what they did."""

from pathlib import Path

from web3sentinel.check.rulebook import Rulebook
from web3sentinel.config.flow_text import toml_of
from web3sentinel.config.schema import Config
from web3sentinel.confirm.test_files import TestCase, calls_of, write_case, write_new
from web3sentinel.errors import SentinelError, UsageError
from web3sentinel.process.scratch import scratch_folder
from web3sentinel.records.credentials import hidden
from web3sentinel.records.report import RunTarget
from web3sentinel.records.steps import Flow, Step
from web3sentinel.run.environment import opened_environment
from web3sentinel.run.stages import Progress, Stages
from web3sentinel.run.target import fit_to_store
from web3sentinel.window.session import opened_window

_FORMS = (".py", ".ts", ".toml")


async def let_a_person_click(config: Config, taken: list[Step], progress: Progress) -> None:
    """Until they close a window. `taken` has their steps even if this is cancelled, as by Ctrl-C."""
    if not config.wallet:
        raise UsageError("The window needs a wallet, and the config has `wallet = false`.")
    rulebook = Rulebook(config.gate, config.root)
    with scratch_folder() as out, (stage := Stages(progress=progress, out=out)).catching():
        async with (
            opened_environment(config, out, stage, headed=True) as environment,
            opened_window(environment, rulebook, progress) as window,
        ):
            progress("window", "open. Close it, or press Ctrl-C, when you are done")
            try:
                await window.until_closed()
            finally:
                taken += window.steps
    for failed in (one for one in stage.report.stages.values() if one.status == "incomplete"):
        raise SentinelError(f"{failed.reason}: {failed.detail}")


def require_writable(files: list[Path]) -> None:
    """Before the person begins, so that their work is not lost."""
    for file in files:
        if file.suffix not in _FORMS:
            raise UsageError(
                f"Cannot tell what to write to {file}: its name must end in {', '.join(_FORMS)}."
            )
        if file.exists() or file.is_symlink():
            raise UsageError(f"{file} exists already. Give another name.")


def write_recording(taken: list[Step], target: RunTarget, file: Path) -> Path:
    name = file.name.partition(".")[0].removeprefix("test_").replace("_", " ").replace("-", " ")
    stored, taken = fit_to_store(target), hidden(taken)
    if file.suffix != ".toml":
        return write_case(
            TestCase(name, ["Recorded with `web3sentinel record`."], stored, calls_of(taken)), file
        )
    return write_new(file, toml_of(Flow(name=name, steps=taken)))
