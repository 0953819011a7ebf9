"""A target, and where its files are."""

from dataclasses import dataclass
from pathlib import Path

from web3sentinel.config.fleet import AgentName, TargetConfig
from web3sentinel.config.load import CONFIG_NAME
from web3sentinel.config.schema import Config
from web3sentinel.errors import UsageError
from web3sentinel.fleet.mirror import Mirror
from web3sentinel.fleet.state import Run


@dataclass(frozen=True)
class Target:
    name: str
    config: Config
    """The whole fleet's."""

    @property
    def settings(self) -> TargetConfig:
        return self.config.targets[self.name]

    @property
    def home(self) -> Path:
        return state_folder(self.config) / "targets" / self.name

    @property
    def state_file(self) -> Path:
        return self.home / "state.json"

    @property
    def knowledge_home(self) -> Path:
        return state_folder(self.config) / "knowledge"

    def mirror(self, agent: AgentName, home: Path | None = None) -> Mirror:
        return Mirror(self.settings.source_for(agent), self.config.root, home or self.home)

    def folder_of(self, run: Run) -> Path:
        return self.home / "runs" / run.name


def state_folder(config: Config) -> Path:
    return config.root / Path(config.fleet.state).expanduser()


def targets_of(config: Config) -> list[Target]:
    if not config.targets:
        raise UsageError(
            f"There is no target. Add a [targets.NAME] table to {CONFIG_NAME}, or give --config."
        )
    return [Target(name, config) for name in config.targets]
