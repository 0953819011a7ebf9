from tests.support.reports import failed_run, finding, report_saying
from web3sentinel.records.findings import finding_id
from web3sentinel.records.report import Report, Stage


def test_the_verdict_comes_first_and_then_the_worst(printed):
    text = printed(failed_run())
    expected = [
        " FAIL ",
        finding_id("amount-mismatch"),
        finding_id("double-submit"),
        "Model advice",
        'step 2 of 3, click "Close"',
        "AI_PROVIDER_UNAVAILABLE: 503",
        "Stake on /vault",
        "POST http://localhost:3000/api/orders (3)",
    ]
    places = [text.index(part) for part in expected]
    assert places[0] == 0
    assert places == sorted(places)


def test_a_failed_boot_shows_the_service_and_the_end_of_its_output(printed):
    detail = "web exited with 1:\n" + "compiling\n" * 500 + "Cannot find module 'next'"
    text = printed(Report(stages={"boot": Stage(status="incomplete", reason="BOOT_FAILED", detail=detail)}))
    assert text.startswith(" INCOMPLETE ")
    assert "BOOT_FAILED: web exited with 1:" in text
    assert "Cannot find module 'next'" in text
    assert len(text.splitlines()) < 35


def test_a_long_line_of_output_is_not_cut_to_make_room_for_short_ones(printed):
    cause = "Error:" + "x" * 400 + "!"
    stage = Stage(status="incomplete", detail="ok\n" * 20 + cause)
    assert cause in printed(Report(stages={"boot": stage}), width=500)


def test_long_lists_are_counted(printed):
    assert "and 95 more" in printed(Report(findings=[finding("r", status="suspected")] * 100))


def test_markup_is_printed_as_it_is(printed):
    assert printed(report_saying("[bold]x[/nope] :smile:")).count("[bold]x[/nope] :smile:") > 20


def test_page_text_cannot_steer_the_terminal(printed, hostile):
    assert printed(report_saying(hostile)).replace("\n", "").isprintable()
