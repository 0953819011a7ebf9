import pytest
from markdown_it import MarkdownIt

from tests.support.reports import failed_run, report_saying
from web3sentinel.records.report import Report
from web3sentinel.report.markdown import MAX_BYTES

PARSER = MarkdownIt().enable(["table", "strikethrough"])


def tokens(markdown):
    return [token for block in PARSER.parse(markdown) for token in block.children or [block]]


def test_it_opens_with_the_verdict_and_gives_the_command(written, tmp_path):
    text = written(failed_run(), "report.md")
    assert text.startswith(
        "## ❌ web3sentinel: fail\n\n**2 confirmed findings and 1 failed flow. 1 of 2 actions"
    )
    assert "- Expected: 25 USDC, as typed into Collateral" in text
    assert f"--report {tmp_path}/report.json`" in text
    assert "2 proposed, 1 reproduced, 1 refuted, 0 not checkable" in text


def test_an_incomplete_run_says_so(written):
    assert written(Report(), "report.md").startswith("## ⚠️ web3sentinel: incomplete")


def test_page_text_adds_no_markup(written, hostile):
    def structure(text):
        kinds = [token.type for token in tokens(written(report_saying(text), "report.md"))]
        return [kind for kind in kinds if kind not in ("text", "code_inline")]

    assert structure(hostile) == structure("plain")


@pytest.mark.parametrize(
    "text", ["@octocat", "#12", "GH-12", "www.1.2", "https://a.test", "me@a.test", ":tada:", "$x$", "&#64;me"]
)
def test_what_github_would_link_or_expand_is_only_in_code(written, text):
    parsed = tokens(written(report_saying(text), "report.md"))
    assert {token.type for token in parsed if text in token.content} == {"code_inline"}


def test_it_fits_in_a_comment_however_much_was_found(written):
    text = written(report_saying("€`" * 500, findings=12), "report.md")
    assert len(text.encode()) <= MAX_BYTES
    assert "and 2 more, in report.html" in text
    assert text.endswith("_Cut short. The rest is in report.html._\n")
