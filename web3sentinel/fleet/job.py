"""What an agent works with."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from web3sentinel.fleet.mirror import Mirror
from web3sentinel.fleet.state import Run
from web3sentinel.fleet.target import Target
from web3sentinel.model.budget import Budget
from web3sentinel.model.client import ModelClient
from web3sentinel.model.errors import ModelError
from web3sentinel.model.settings import Stage
from web3sentinel.process.git import git_diff
from web3sentinel.review.diff import FileChange, read_diff


class NoModel(ModelError):
    reason = "AI_NOT_CONFIGURED"


@dataclass(frozen=True)
class Job:
    target: Target
    mirror: Mirror
    base: str
    commit: str
    run: Run
    """The agent fills it in as it goes, so that a failure loses nothing."""

    @property
    def out(self) -> Path:
        return self.target.folder_of(self.run)

    @cached_property
    def budget(self) -> Budget:
        models = self.target.config.models
        return Budget(max_tokens=models.max_tokens, max_dollars=models.max_dollars)

    def diff(self, context: int = 10) -> str:
        part = self.mirror.folder.relative_to(self.mirror.checkout).as_posix()
        return git_diff(self.mirror.path, self.base, self.commit, context=context, under=part)

    def changes(self) -> list[FileChange]:
        return read_diff(diff) if (diff := self.diff()) else []

    def client(self, stage: Stage) -> ModelClient | None:
        settings = self.target.settings.allow_models and self.target.config.models.settings(stage)
        return ModelClient(settings, budget=self.budget) if settings else None

    def needed_client(self, stage: Stage) -> ModelClient:
        if not (client := self.client(stage)):
            raise NoModel(f"No model is set for {stage}. Set QA_MODEL, or a model in [models.{stage}].")
        return client
