"""Docs-sync and brain-sync: a model reads the diff, and proposes edits to Markdown."""

import contextlib
import re
from collections.abc import Callable
from pathlib import PurePosixPath

from pathspec import GitIgnoreSpec

from web3sentinel.fleet.delivery import deliver
from web3sentinel.fleet.edits import Discarded, Draft, Proposal
from web3sentinel.fleet.job import Job
from web3sentinel.fleet.mirror import Mirror
from web3sentinel.model.client import ModelClient
from web3sentinel.model.prompts import untrusted
from web3sentinel.process.git import git
from web3sentinel.records.source_secrets import redact_source
from web3sentinel.review.opinion import TEMPERATURE, Piece, cut_into_pieces

DOCUMENT_CHARACTERS = 80_000
_PIECES_OF_A_CALL = 4
_RULES = """Return edits to those documents only. Each replaces `old`, copied exactly, with `new`. Write no \
key, seed phrase, password or keyed URL, not even a made-up one: name a variable, as in KEY=$KEY. If nothing \
needs to change, return no edits."""
_DOCS = f"""You keep a repo's documents true. Given a code change and the documents, mend what the change \
makes wrong, and add what users now need to know. Keep their voice, and reword nothing else. {_RULES}"""
_BRAIN = f"""You keep one repo's page in a knowledge base that other teams read. Given a change and the \
page, record what lasts: what the repo does, its interfaces, contracts, decisions and traps. Replace what is \
out of date. It is not a changelog. If the page is empty, start it. {_RULES}"""


async def sync_docs(job: Job) -> None:
    settings, mirror = job.target.settings.docs, job.mirror
    assert settings
    spec, part = GitIgnoreSpec.from_lines(settings.paths), mirror.folder.relative_to(mirror.checkout)

    def allows(path: str) -> bool:
        file = PurePosixPath(path)
        return file.is_relative_to(part) and spec.match_file(file.relative_to(part))

    # Merging our own proposal must not call for another.
    code = [file for file in job.changes() if not (allows(file.path) and file.path.endswith(".md"))]
    if not (pieces := cut_into_pieces(code)):
        job.run.verdict, job.run.summary = "unchanged", "The commits change no code."
        return
    with mirror.worktree(job.commit) as tree:
        draft = Draft(tree, allows)
        paths = [path for path in git(tree, "ls-files", "-z").split("\0") if not draft.objection_to(path)]
        left_out: set[str] = set()

        def choose(diff: str) -> list[str]:
            chosen = _nearest(list(dict.fromkeys([*paths, *draft.texts])), diff, draft)
            left_out.update(set(paths) - set(chosen))
            return chosen

        await _propose(job, job.needed_client("docs"), _DOCS, pieces, draft, choose)
        if left_out:
            job.run.notes.append(
                f"Not shown to the model (no room, or not UTF-8): {', '.join(sorted(left_out))}"
            )
        deliver(job, draft, mirror, settings.deliver, f"Update the docs for {job.commit[:8]}")


async def sync_brain(job: Job) -> None:
    target, knowledge = job.target, job.target.config.fleet.knowledge
    assert knowledge
    if not (pieces := cut_into_pieces(job.changes())):
        job.run.verdict, job.run.summary = "unchanged", "The commits change no code."
        return
    page = PurePosixPath(knowledge.folder, f"{target.name}.md").as_posix()
    mirror = Mirror(knowledge, target.config.root, target.knowledge_home)
    with mirror.worktree(mirror.fetch()) as tree:
        draft = Draft(tree, lambda path: path == page)
        if objection := draft.objection_to(page):  # reading it could send any file to the model
            raise Discarded(f"{page!r} {objection}.")
        await _propose(job, job.needed_client("brain"), _BRAIN, pieces, draft, lambda diff: [page])
        deliver(job, draft, mirror, knowledge.deliver, f"Update {target.name} for {job.commit[:8]}")


async def _propose(
    job: Job,
    client: ModelClient,
    system: str,
    pieces: list[Piece],
    draft: Draft,
    choose: Callable[[str], list[str]],
) -> None:
    summaries = []
    for start in range(0, len(pieces), _PIECES_OF_A_CALL):
        diff = "".join(piece.text for piece in pieces[start : start + _PIECES_OF_A_CALL])
        documents = [untrusted(redact_source(draft.read(path)), source=path) for path in choose(diff)]
        proposal = await client.ask(
            Proposal,
            system=system,
            prompt="\n\n".join(["The change:", untrusted(diff, source="diff"), "The documents:", *documents]),
            temperature=TEMPERATURE,
            check=draft.after,
        )
        draft.texts |= draft.after(proposal)
        summaries.append(proposal.summary)
    job.run.summary = "\n".join(summaries)


def _nearest(paths: list[str], diff: str, draft: Draft) -> list[str]:
    """The documents that share the most words with the diff, as many as fit."""
    texts = {}
    for path in paths:
        with contextlib.suppress(UnicodeDecodeError):
            texts[path] = draft.read(path)
    changed, chosen, room = _words(diff), [], DOCUMENT_CHARACTERS
    for path in sorted(texts, key=lambda path: -len(changed & _words(texts[path]))):
        if len(texts[path]) <= room:
            chosen.append(path)
            room -= len(texts[path])
    return chosen


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.lower()))
