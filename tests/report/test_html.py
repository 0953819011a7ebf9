import shlex

import pytest

from tests.support.reports import explored, failed_run, report_saying
from web3sentinel.records.report import AppState, ContextTimeline, Report, RouteVisit, Stage
from web3sentinel.report.files import write_reports

pytestmark = pytest.mark.slow


@pytest.fixture
def out(tmp_path):
    (tmp_path / "the run's folder").mkdir()
    return tmp_path / "the run's folder"


@pytest.fixture
def tab(chromium):
    with chromium.new_context() as context:
        yield context.new_page()


@pytest.fixture
def opened(tab, out):
    def open_report(report):
        tab.goto(write_reports(report, out).as_uri())
        return tab

    return open_report


def test_it_opens_with_the_verdict_and_the_worst_finding(opened, out):
    page = opened(failed_run())
    assert page.inner_text("h1") == "Fail 2 confirmed findings and 1 failed flow. 1 of 2 actions completed."
    worst = page.locator(".finding[open]")
    assert worst.bounding_box()["y"] < page.viewport_size["height"] / 2
    for part in ["as typed into", "asked to send 250", "seen 2 times", "connect the wallet", "-250 USDC"]:
        assert part in worst.inner_text()
    commands = [shlex.split(command) for command in worst.locator(".copy").all_inner_texts()]
    assert commands.pop(1) == ["playwright", "show-trace", str(out / "traces/001.zip")]
    assert commands == [
        ["web3sentinel", verb, failed_run().findings[-1].id, "--report", str(out / "report.json")]
        for verb in ("replay", "promote")
    ]


def test_findings_are_told_apart(opened):
    page = opened(failed_run())
    sections = {"failing": 2, "minor": 1, "suspected": 1, "accepted": 1, "advice": 1, "refuted": 2}
    assert {name: page.locator(f"#{name} .finding").count() for name in sections} == sections
    assert page.locator(".funnel dd").all_inner_texts() == ["2", "1", "1", "0"]
    assert page.inner_text("#writes .copy") == failed_run().writes[0].allow_with


def test_a_run_that_only_a_flow_failed_opens_with_that_flow(opened):
    page = opened(failed_run().model_copy(update={"findings": failed_run().findings[:1]}))
    assert '"Close" is disabled' in page.inner_text("main > :first-child")


def test_an_incomplete_run_opens_with_its_cause(opened):
    stage = Stage(status="incomplete", reason="APP_UNREACHABLE", detail="Nothing answers.")
    page = opened(Report(stages={"boot": stage}))
    assert page.inner_text(".verdict") == "Incomplete"
    assert page.inner_text("main > :first-child .alert").split("\n")[0] == "boot APP_UNREACHABLE"


@pytest.mark.parametrize("name", ["shot.jpg", "shot.png"])
def test_it_needs_no_other_file_and_breaks_none_of_its_own_policy(opened, tab, out, name):
    tab.screenshot(path=out / name)
    requests, complaints = [], []
    tab.on("request", lambda request: requests.append(request.url))
    tab.on("console", lambda message: complaints.append(message.text))
    opened(Report(routes=[RouteVisit(route="/", screenshot=name)]))
    assert tab.locator("img").evaluate("image => image.naturalWidth") == tab.viewport_size["width"]
    assert [url for url in requests if not url.startswith("data:")] == [tab.url]
    assert complaints == []


def test_its_policy_would_stop_a_script(opened):
    ran = opened(Report()).evaluate(
        """() => {
          document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = true"}));
          return "ran" in window;
        }"""
    )
    assert not ran


def test_only_images_in_the_runs_folder_are_embedded(opened, tab, out):
    tab.screenshot(path=out.parent / "private.png")
    (out / "notes.png").write_text("not an image")
    names = ["../private.png", str(out.parent / "private.png"), "notes.png", "missing.png"]
    opened(Report(routes=[RouteVisit(route="/", screenshot=name) for name in names]))
    assert (tab.locator("img").count(), tab.locator(".no-shot").count()) == (0, 4)


def test_page_text_adds_no_element_or_attribute(opened, hostile):
    def structure(text):
        describe = "all => all.map(element => [element.tagName, ...element.getAttributeNames()])"
        return opened(report_saying(text)).locator("*").evaluate_all(describe)

    assert structure(hostile) == structure("plain")


def test_page_text_is_shown_as_it_is(opened):
    assert opened(report_saying("<b>&amp;{{ 1 }}")).inner_text(".finding[open] h3") == "<b>&amp;{{ 1 }}"


def test_nothing_overflows_a_phone(opened, tab):
    tab.set_viewport_size({"width": 360, "height": 740})
    opened(report_saying("0x" + "ab" * 200))
    tab.locator("details").evaluate_all("all => all.forEach(details => details.open = true)")
    right = "all => Math.max(...all.map(element => element.getBoundingClientRect().right))"
    assert tab.locator("body *").evaluate_all(right) <= 360


def test_the_map_puts_each_action_under_its_state_in_its_results_colour(opened):
    report = explored(3, 5)
    report.findings = [failed_run().findings[-1].model_copy(update={"route": "/pool/0", "control": "Swap"})]
    page = opened(report)
    deepest = page.locator(".tree > ul > li > ul > li")
    assert deepest.locator(".state").all_inner_texts() == ['click "Manage position"']
    assert deepest.last.locator(".leaf").all_inner_texts() == ["Claim rewards claim"]
    results = page.locator(".tree .leaf").evaluate_all("all => all.map(leaf => leaf.dataset.result)")
    assert sorted(results) == ["failed", "failed", "partly tested", "tested", "untested"]
    colours = page.locator(".legend .leaf").evaluate_all("all => all.map(e => getComputedStyle(e).color)")
    assert len(set(colours)) == 5


def test_a_report_with_no_states_is_mapped_by_route(opened):
    trees = opened(failed_run()).locator(".tree").all_inner_texts()
    assert [tree.split() for tree in trees] == [["/trade", "Open", "long"], ["/vault", "Stake"]]


def test_a_large_map_with_a_long_path_and_a_loop_fits_a_phone(opened, tab):
    report = explored(60, 80)
    report.states += [
        AppState(id=f"s{n}", route="/", parent=f"s{n - 1}", via="next") for n in range(60, 1500)
    ]
    report.states += [AppState(id=one, route="/", parent=other) for one, other in ["ab", "ba", "c?"]]
    tab.set_viewport_size({"width": 360, "height": 740})
    opened(report)
    assert (tab.locator(".state").count(), tab.locator(".tree .leaf").count()) == (1503, 80)
    boxes = tab.locator(".tree li").evaluate_all("all => all.map(e => e.getBoundingClientRect().toJSON())")
    assert all(box["right"] <= 360 and box["width"] > 160 for box in boxes)


def test_timelines_are_collapsed_and_bounded(opened):
    entries = [{"kind": "page-error", "at": 1, "text": "boom"}] * 5_000
    page = opened(Report(timelines=[ContextTimeline(name="explore", entries=entries)]))
    assert "boom" not in page.inner_text("body")
    assert "and 4800 more" in page.text_content("#timelines")
