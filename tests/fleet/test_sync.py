import pytest

from tests.support.model_server import cut_off, http_error, text_of

pytestmark = pytest.mark.slow
GOOD = {"path": "README.md", "old": "1%", "new": "2%"}
KEY = "4c0883a69102937d6231471b5dbb6204fe5129617082792ae468d01a3f362318"
SEED = "legal winner thank year wave sausage worth useful legal winner thank yellow"
GH = 'if [ "$2" = create ]; then echo https://forge.test/pull/1; fi'


def proposal(*edits, summary="The fee changed."):
    return {"summary": summary, "edits": list(edits)}


def new_file(path, text="Hello\n"):
    return {"path": path, "old": "", "new": text}


def files_of(repo):
    return {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file()}


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_docs_come_as_a_patch_and_the_checkout_is_untouched(fleet, ending):
    fleet.configure(docs=True)
    fleet.repo.commit(
        {"README.md": f"Café{ending}The fee is 1%.{ending}", "old.md": b"\xe9", "fee.js": "2\n"}
    )
    fleet.repo.write({"fee.js": "work in progress"})
    before = files_of(fleet.repo)
    fleet.model.script = [proposal(GOOD | {"old": "9%"}), proposal(GOOD, new_file("docs/fées.md"))]
    assert fleet.tick() == ["shop docs: proposed"]
    assert files_of(fleet.repo) == before
    assert "old.md" in fleet.last("docs").notes[0]

    fleet.repo.git("apply", str(fleet.file("docs", "change.patch")))
    assert (fleet.repo.path / "README.md").read_bytes().decode() == f"Café{ending}The fee is 2%.{ending}"
    assert (fleet.repo.path / "docs/fées.md").read_text() == "Hello\n"
    fleet.repo.commit({"fee.js": "2\n"})
    assert fleet.tick() == ["shop docs: unchanged"]
    assert len(fleet.model.requests) == 2


def test_a_pull_request_has_its_own_branch_and_no_unpushed_commit(fleet, stand_in):
    calls = stand_in("gh", GH)
    fleet.configure(docs={"deliver": "pr"}, remote="origin", branch="main")
    pushed = fleet.repo.git("rev-parse", "HEAD").strip()
    fleet.repo.commit({"private.js": "not yet\n"})
    fleet.model.script = [proposal(GOOD, summary="```\n@team")]
    assert fleet.tick() == ["shop docs: proposed"]

    branch = f"web3sentinel/docs-shop-{pushed[:12]}"
    assert fleet.repo.git("-C", "../shop.git", "rev-parse", "main", f"{branch}^").split() == [pushed, pushed]
    assert fleet.repo.git("-C", "../shop.git", "show", f"{branch}:README.md") == "The fee is 2%.\n"
    _, created = calls()
    assert f"--head {branch} --base main" in created and "````text\n```\n@team\n````" in created
    assert fleet.last("docs").pull_request == "https://forge.test/pull/1"


def test_when_gh_fails_the_patch_is_kept_and_a_retry_opens_no_second_request(fleet, stand_in):
    stand_in("gh", 'if [ "$2" = create ]; then echo timed out >&2; exit 1; fi')
    fleet.configure(docs={"deliver": "pr"}, remote="origin")
    fleet.model.script = lambda request: proposal(GOOD)
    assert fleet.tick() == ["shop docs: incomplete (TOOL_FAILED)"]
    assert fleet.file("docs", "change.patch").exists()
    calls = stand_in("gh", "echo https://forge.test/pull/1")
    assert fleet.tick() == ["shop docs: proposed"]
    assert [call.split()[1] for call in calls()] == ["list", "create", "list"]


OVERSTEPS = [
    ([{"path": "fee.js", "old": "1", "new": "0"}], "is not a path that may be edited"),
    *(
        ([new_file(path)], "is not a path")
        for path in [".git/a.md", ".github/a.md", "a.md/b.js", "AGENTS.md"]
    ),
    *(([new_file(path)], "is outside the worktree") for path in ["../a.md", "docs/../../a.md"]),
    *(([new_file(path)], "symlink") for path in ["link.md", "linked/a.md"]),
    *(
        ([new_file("a.md", text)], "looks like a secret")
        for text in [
            f"Use 0x{KEY}",
            SEED,
            "".join(f"{n}. {word.title()}\n" for n, word in enumerate(SEED.split(), 1)),
            "https://eth.node.test/v2/Zx81kQ0aLm3Np7Rs5Tu9Vw2Yb4Cd6Ef",
        ]
    ),
    (
        [new_file("a.md", KEY[:32] + "!"), {"path": "a.md", "old": "!", "new": KEY[32:]}],
        "looks like a secret",
    ),
]


def test_a_model_that_oversteps_has_its_whole_change_discarded(fleet):
    (outside := fleet.folder / "outside").mkdir()
    (outside / "diary.md").write_text("Dear diary")
    (fleet.repo.path / "link.md").symlink_to(outside / "diary.md")
    (fleet.repo.path / "linked").symlink_to(outside)
    fleet.repo.commit({"fee.js": "const fee = 1.5\n"})
    fleet.configure(docs={"deliver": "pr"}, remote="origin")
    fleet.repo.git("push", "-q", "origin", "main")
    for edits, reason in [*OVERSTEPS, ([new_file(str(outside / "a.md"))], "is outside the worktree")]:
        fleet.model.script = [proposal(GOOD, *edits)]
        assert fleet.tick(retry=True) == ["shop docs: incomplete (CHANGE_DISCARDED)"], edits
        report = fleet.file("docs", "result.md").read_text()
        assert reason in report and KEY not in report
        assert not fleet.file("docs", "change.patch").exists()
    assert fleet.repo.git("-C", "../shop.git", "branch").split() == ["*", "main"]
    assert [path.read_text() for path in outside.iterdir()] == ["Dear diary"]
    assert "Dear diary" not in text_of(fleet.model.requests[0])


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (http_error(500), "AI_PROVIDER_UNAVAILABLE"),
        (cut_off(), "AI_OUTPUT_INVALID"),
        ({}, "AI_OUTPUT_INVALID"),
        (proposal(GOOD, summary=KEY), "CHANGE_DISCARDED"),
    ],
)
def test_a_model_failure_is_not_nothing_to_change(fleet, reply, reason):
    fleet.configure(docs=True)
    fleet.model.script = lambda request: reply
    assert fleet.tick() == [f"shop docs: incomplete ({reason})"]
    assert fleet.progress("docs").baseline != fleet.last("docs").commit


def test_brain_sync_edits_only_its_own_page(fleet, stand_in):
    stand_in("gh", GH)
    knowledge = fleet.new_repo("knowledge", {"repos/other.md": "Theirs\n"})
    fleet.configure(
        {"fleet": {"knowledge": {"repo": "knowledge", "remote": "origin", "deliver": "pr"}}}, brain=True
    )
    ours = new_file("repos/shop.md", "Charges 1%.\n")
    fleet.model.script = [
        proposal(ours, {"path": "repos/other.md", "old": "Theirs", "new": ""}),
        proposal(ours),
    ]
    assert fleet.tick() + fleet.tick() == [
        "shop brain: incomplete (CHANGE_DISCARDED)",
        "shop brain: proposed",
    ]
    branch = f"web3sentinel/brain-shop-{fleet.last('brain').commit[:12]}"
    assert knowledge.git("-C", "../knowledge.git", "diff", "--name-only", "main", branch) == "repos/shop.md\n"
    assert knowledge.git("status", "--porcelain") == ""
