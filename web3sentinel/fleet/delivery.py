"""Hand over a change as a patch, and perhaps as a pull request. Nothing here merges."""

import re

from web3sentinel.config.fleet import Delivery
from web3sentinel.fleet.edits import Draft
from web3sentinel.fleet.job import Job
from web3sentinel.fleet.mirror import Mirror
from web3sentinel.fleet.tools import call
from web3sentinel.fleet.write_up import fenced
from web3sentinel.process.git import git, git_diff
from web3sentinel.records.atomic import write_atomically

PATCH = "change.patch"
_AUTHOR = ("-c", "user.name=web3sentinel", "-c", "user.email=web3sentinel@localhost")


def deliver(job: Job, draft: Draft, mirror: Mirror, how: Delivery, title: str) -> None:
    run, tree = job.run, draft.tree
    if not draft.texts:
        run.verdict = "unchanged"
        return
    draft.write()
    git(tree, "--literal-pathspecs", "add", "--force", "--", *draft.texts)
    commit = git(
        tree, *_AUTHOR, "commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m", title, git(tree, "write-tree")
    )
    write_atomically(job.out / PATCH, git_diff(tree, "HEAD", commit))
    if how == "pr":
        branch = f"web3sentinel/{run.agent}-{job.target.name}-{job.commit[:12]}"
        body = f"A model proposed this, so check it before merging. It says:\n\n{fenced(run.summary)}\n"
        run.pull_request = _pull_request(mirror, commit, branch, title, body)
    run.verdict = "proposed"


def _pull_request(mirror: Mirror, commit: str, branch: str, title: str, body: str) -> str:
    place = ("--repo", re.sub(r"(?<=://)[^/]*@", "", mirror.url), "--head", branch)
    # A run that was killed may have opened it already.
    if url := call("gh", "pr", "list", *place, "--json", "url", "--jq", ".[].url"):
        return url
    mirror.push(commit, branch)
    base = ("--base", mirror.source.branch) if mirror.source.branch else ()
    return call("gh", "pr", "create", *place, *base, "--title", title, "--body", body)
