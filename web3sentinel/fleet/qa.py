"""The QA agent: an ordinary run of the target's app."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from web3sentinel.agent.plan import Plan
from web3sentinel.config.fleet import QaAgent
from web3sentinel.config.load import CONFIG_NAME, load_config
from web3sentinel.config.schema import Config
from web3sentinel.errors import UsageError
from web3sentinel.fleet.job import Job
from web3sentinel.fleet.mirror import Mirror
from web3sentinel.fleet.state import Remark
from web3sentinel.fleet.target import Target, targets_of
from web3sentinel.model.budget import Usage
from web3sentinel.process.scratch import scratch_folder
from web3sentinel.records.findings import finding_id
from web3sentinel.records.report import Report, RunTarget
from web3sentinel.report.outline import Outline
from web3sentinel.run import pipeline
from web3sentinel.run.stages import Progress
from web3sentinel.run.target import config_for, exploring


async def qa(job: Job) -> None:
    with _options(job.target, job.mirror, job.commit, RunTarget(), job.out, use_models=True) as options:
        report = await pipeline.run(options)
    run = job.run
    run.verdict, run.summary = report.verdict, Outline(report, job.out).headline
    run.findings = list(_remarks(report))
    unfinished = {name: stage for name, stage in report.stages.items() if stage.status == "incomplete"}
    run.notes = [f"{name}: {stage.reason}. {stage.detail}" for name, stage in unfinished.items()]
    for use in report.model_use.values():
        run.usage += Usage(use.calls, use.tokens, dollars=use.dollars, estimated=use.estimated)
    if report.verdict == "incomplete":
        run.reason = next(stage.reason for stage in unfinished.values() if stage.gates)


async def run_by_hand(
    name: str,
    run_target: RunTarget,
    out: Path,
    progress: Progress,
    *,
    use_models: bool,
    full: bool = False,
    plan: Plan | None = None,
    seed: int | None = None,
) -> Report:
    """`run TARGET`. It shares no file with a tick, so it needs no lock and moves no baseline."""
    config = load_config(Path(run_target.config) if run_target.config else None)
    if name not in config.targets:
        known = f" The targets are {', '.join(config.targets)}." if config.targets else ""
        raise UsageError(f"{name} is neither an http:// or https:// URL nor a target.{known}")
    target = Target(name, config)
    if plan and not target.settings.allow_models:
        raise UsageError(f"--goal and --plan need a model, and {name} does not have allow_models = true.")
    with scratch_folder() as home:
        mirror = target.mirror("qa", home)
        with _options(target, mirror, None, run_target, out, use_models=use_models) as options:
            options = replace(options, config=exploring(options.config, seed=seed), full=full, plan=plan)
            return await pipeline.run(options, progress)


@contextmanager
def _options(
    target: Target, mirror: Mirror, commit: str | None, run_target: RunTarget, out: Path, *, use_models: bool
) -> Iterator[pipeline.RunOptions]:
    fleet, path = target.config, _config_path(target)
    run_target = run_target.model_copy(update={"url": None, "config": str(path)})
    config = config_for(run_target)
    models = config.models if "models" in config.model_fields_set else fleet.models
    with _code(mirror, commit) as top:

        def moved(folder: Path) -> Path:
            inside = folder.is_relative_to(mirror.checkout)
            return top / folder.relative_to(mirror.checkout) if inside else folder

        withheld = config.withheld | _secrets_of(fleet)
        changes = {"root": moved(config.root), "models": models, "withheld": withheld}
        # Beside the fleet's config, since a worktree lasts only for this run.
        changes["audit"] = config.audit.model_copy(update={"cache": str(fleet.root / config.audit.cache)})
        yield pipeline.RunOptions(
            config=config.model_copy(update=changes),
            target=run_target,
            out=out,
            repo=moved(mirror.folder),
            use_models=use_models and target.settings.allow_models,
        )


def _config_path(target: Target) -> Path:
    """Never in the branch, which so cannot loosen the guard or redirect a model's key."""
    if given := (target.settings.qa or QaAgent()).config:
        return target.config.root / Path(given).expanduser()
    return target.mirror("qa").folder / CONFIG_NAME


def _secrets_of(fleet: Config) -> set[str]:
    """A tick has every target's keys in its environment, and no app may inherit another's."""
    secrets = fleet.secret_variables
    for target in targets_of(fleet):
        with suppress(UsageError):  # its own job reports that
            config = load_config(_config_path(target))
            secrets |= config.secret_variables - config.withheld
    return secrets


@contextmanager
def _code(mirror: Mirror, commit: str | None) -> Iterator[Path]:
    if mirror.source.branch or mirror.source.remote:
        with mirror.worktree(commit or mirror.fetch()) as tree:
            yield tree
    else:
        yield mirror.checkout


def _remarks(report: Report) -> Iterator[Remark]:
    for one in report.findings:
        if one.status == "confirmed" and not one.accepted:
            yield Remark(
                id=one.id, severity=one.severity, place=one.route, title=one.title, found_by=[one.source]
            )
    for flow in report.flows:
        if flow.status == "failed":
            yield Remark(
                id=finding_id("flow", flow.name),
                severity="high",
                place=flow.name,
                title=flow.error or "The flow failed.",
                found_by=["rule"],
            )
