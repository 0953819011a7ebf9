import io

import pytest
from rich.console import Console

from web3sentinel.report.files import write_reports
from web3sentinel.report.summary import summary_of

HOSTILE = {
    "html": "\"'></title></style></pre><script>document.title='x'</script><img src=/x onerror=alert(1)>&amp;",
    "xml": "]]></failure><!-- \x00\x08\x0b\ufffe\uffff",
    "surrogate": "half \ud83d of an emoji",
    "markdown": "`` ` @octocat #1 [link](//a.test) ![i](x) <b>b</b> *i* $x$\n\n# head\n| a |\n|-|\n```",
    "terminal": "[/nope][bold]b[link=file:///x]l :smile: \x1b]0;title\x07\x1b[2J\x9b2J\r\u202e",
    "template": "{{ 7 * 7 }} {0} %s \\",
}


@pytest.fixture(params=HOSTILE.values(), ids=HOSTILE.keys())
def hostile(request):
    return request.param


@pytest.fixture
def written(tmp_path):
    """Write a report, and return the text of one of its files."""

    def write(report, name):
        write_reports(report, tmp_path)
        return (tmp_path / name).read_text(encoding="utf-8")

    return write


@pytest.fixture
def printed():
    def show(report, width=200):
        console = Console(file=io.StringIO(), width=width, color_system=None)
        console.print(summary_of(report))
        return console.file.getvalue()

    return show
