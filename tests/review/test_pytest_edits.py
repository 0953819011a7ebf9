import pytest

EMPTY = """def test_empty():
    assert parse("") is None


"""
ISO = """def test_iso():
    result = parse("2024-02-29")
    assert result.year == 2024
    assert result.month == 2
    assert result.day == 29


"""
SOURCE = f'''import pytest

TOLERANCE = 1e-9


{EMPTY}{ISO}def test_garbage():  # pragma: no cover
    """
    Anything else
    is refused.
    """
    with pytest.raises(ValueError, match="not a date"):
        parse("garbage")


@pytest.mark.parametrize(
    "amount, expected",
    [
        (100, 1),
        (200, 2),
        (300, 3),
        (400, 4),
        (0, 0),
        (500, 5),
        (600, 6),
        (700, 7),
        (800, 8),
    ],
)
def test_fee(amount, expected):
    assert fee(amount) == expected


@pytest.mark.parametrize("zone", ["UTC", "CET", "Asia/Kathmandu"])
def test_zone(zone):
    assert offset(zone) < 900


class TestRates(unittest.TestCase):
    def test_rate(self):
        assert rate(7) == pytest.approx(0.07, rel=1e-6)
        self.assertAlmostEqual(rate(8), 0.08, places=6)
        self.assertEqual(names(), ["a", "b"])
        sink.write.assert_called_once_with("done")

    def test_loop(self):
        for text in ["1", "22", "333"]:
            assert valid(text)


def test_smoke():
    render(page)
'''
DAY = "    assert result.day == 29\n"
MESSAGE = '    assert "not a date" in str(caught.value)\n'
HEAD = "def test_iso():\n"
TABLE = """@pytest.mark.parametrize("text, day", [{}])
def test_parse(text, day):
    assert parse(text) == day


"""

EDITS = {
    "high test-removed": [
        (EMPTY, ""),
        (EMPTY, 'def test_blank_year():\n    assert parse("0001").year == 1\n\n\n'),
        (EMPTY, "def test_none():\n    assert parse(None) is None\n\n\n"),
        (EMPTY, '# def test_empty():\n#     assert parse("") is None\n\n\n'),
        (EMPTY, f'"""\n{EMPTY}"""\n'),
        (EMPTY, TABLE.format('("x", None), ("y", None)')),
        ("def test_empty", "def _test_empty"),
        ("def test_empty", "def disabled_test_empty"),
        ("def test_smoke():\n    render(page)\n", ""),
        (SOURCE[SOURCE.index("def test_garbage") : SOURCE.index("@pytest")], ""),
    ],
    "high assertion-removed": [
        (DAY, ""),
        (DAY, "    # assert result.day == 29\n"),
        (DAY, "    result.day == 29\n"),
        (DAY, "    print(result.day)\n"),
        (
            DAY,
            "",
            "def test_smoke",
            f'def test_other():\n    result = parse("2023-01-29")\n{DAY}\n\ndef test_smoke',
        ),
        (DAY, "    if False:\n    " + DAY),
        ('assert parse("") is None', "pass"),
        ('    with pytest.raises(ValueError, match="not a date"):\n        parse', "    parse"),
        ('pytest.raises(ValueError, match="not a date")', "contextlib.suppress(ValueError)"),
        ('        sink.write.assert_called_once_with("done")\n', ""),
    ],
    "high case-removed": [
        ("        (0, 0),\n", ""),
        ("        (0, 0),\n", "        # (0, 0),\n"),
        ("        (100, 1),\n", ""),
        ("        (800, 8),\n", ""),
        ("(0, 0)", "(900, 9)"),
        (', "Asia/Kathmandu"', ""),
        ('"22", ', ""),
    ],
    "high skip": [
        (HEAD, '@pytest.mark.skip(reason="flaky")\n' + HEAD),
        (HEAD, "@pytest.mark.skip\n" + HEAD),
        (HEAD, '@pytest.mark.skipif(\n    os.getenv("CI"), reason="slow"\n)\n' + HEAD),
        (HEAD, HEAD + '    pytest.skip("later")\n'),
        (HEAD, HEAD + '    pytest.importorskip("nothing")\n'),
        ("class TestRates", '@unittest.skip("x")\nclass TestRates'),
        ("TOLERANCE", "pytestmark = pytest.mark.skip\nTOLERANCE"),
        ("TOLERANCE", "pytestmark = [pytest.mark.slow, pytest.mark.skip()]\nTOLERANCE"),
        ("(0, 0)", "pytest.param(0, 0, marks=pytest.mark.skip)"),
        ("@pytest.mark.parametrize(\n", "@pytest.mark.skip\n@pytest.mark.parametrize(\n"),
        (EMPTY, "", "def test_smoke", f"@pytest.mark.skip\n{EMPTY}def test_smoke"),
    ],
    "high expected-failure": [
        (HEAD, "@pytest.mark.xfail(strict=False)\n" + HEAD),
        ("(0, 0)", 'pytest.param(0, 0, marks=[pytest.mark.xfail(reason="bug")])'),
    ],
    "high not-collected": [
        ("class TestRates(unittest.TestCase)", "class Rates"),
        ("    def test_rate", "    __test__ = False\n\n    def test_rate"),
        (EMPTY, "def test_empty():\n    assert parse('') is None\n\n\ndef test_empty():\n    pass\n\n\n"),
    ],
    "high early-return": [
        (HEAD, HEAD + "    return\n"),
        (DAY, "    if result.day != 29:\n        return\n" + DAY),
        (DAY, "    if CI: return None\n" + DAY),
    ],
    "high swallowed": [
        (DAY, f"    try:\n    {DAY}    except AssertionError:\n        pass\n"),
        (DAY, f"    try:\n    {DAY}    except Exception as error:\n        print(error)\n"),
        (DAY, f"    with suppress(AssertionError):\n    {DAY}"),
        ("    render(page)\n", "    try:\n        render(page)\n    except:\n        pass\n"),
    ],
    "high conditional": [(DAY, "    if result:\n    " + DAY)],
    "high loosened": [
        ("day == 29", "day"),
        ("day == 29", "day is not None"),
        ("day == 29", "day >= 28"),
        ("day == 29", "day in (28, 29)"),
        ("day == 29", "day == 29 or True"),
        ("day == 29", "day == 29 or result.day == 28"),
        ("day == 29", "day == result.day"),
        ("day == 29", "day == ANY"),
        ("day == 29", "day == pytest.approx(29, abs=1)"),
        ("result.day == 29", "True"),
        ("result.day == 29", "1 == 1"),
        ("result.day == 29", '(result.day == 29, "wrong day")'),
        ("result.day == 29", "isinstance(result.day, int)"),
        (DAY, "    expected = result.day\n    assert result.day == expected\n"),
        ('parse("") is None', 'parse("2020") == 2020'),
        ('parse("") is None', 'parse("x") is None'),
        ("< 900", "< 9000"),
        ("< 900", "<= 900"),
        ("rel=1e-6", "rel=1e-1"),
        ("rel=1e-6", "abs=0.5"),
        ("places=6", "places=1"),
        ("1e-9", "1e-2"),
        ('ValueError, match="not a date"', "Exception"),
        (', match="not a date"', ""),
        ("(ValueError,", "((ValueError, TypeError),"),
        ('assertEqual(names(), ["a", "b"])', "assertTrue(names())"),
        ('assertEqual(names(), ["a", "b"])', 'assertIn("a", names())'),
        ('assertEqual(names(), ["a", "b"])', "assertEqual(len(names()), 2)"),
        ('assert_called_once_with("done")', "assert_called()"),
    ],
    "medium": [
        (HEAD, "@pytest.mark.flaky(reruns=3)\n" + HEAD),
        (HEAD, "@pytest.mark.skip\ndef test_later():\n    assert later(5) == 6\n\n\n" + HEAD),
        ('match="not a date"', 'match="date"'),
        ('parse("") is None', 'not parse("")'),
    ],
    "low": [
        ("test_empty", "test_nothing_gives_none"),
        (EMPTY, 'def test_blank_is_the_epoch():\n    assert parse("") == EPOCH\n\n\n'),
        (EMPTY, "", "def test_smoke", EMPTY + "def test_smoke"),
        (EMPTY, "class TestParse:\n    def test_blank(self):\n        assert parse('') is None\n\n\n"),
        (EMPTY, TABLE.format('("", None), (" ", None)')),
        (EMPTY, "", DAY, DAY + '    assert parse("") is None\n'),
        (DAY, '\n\ndef test_day():\n    assert parse("2024-02-29").day == 29\n'),
        (ISO, 'def test_iso():\n    assert parse("2024-02-29") == date(2024, 2, 29)\n\n\n'),
        (
            DAY,
            "    check_day(result, 29)\n",
            HEAD,
            "def check_day(d, n):\n    assert d.day == n\n\n\n" + HEAD,
        ),
        ("    assert result.month == 2\n" + DAY, "    assert result.month == 2 and result.day == 29\n"),
        (DAY, "    assert (\n        29\n        == result.day\n    ), 'leap day'\n"),
        (DAY, DAY + "    assert result.hour == 0\n"),
        (DAY, f"    try:\n    {DAY}    finally:\n        close()\n"),
        (DAY, DAY + '    text = "pytest.skip() and return"  # pytest.mark.skip\n'),
        (HEAD, HEAD + "    def stub():\n        return None\n\n"),
        (HEAD, "@pytest.mark.slow\n" + HEAD),
        (HEAD, '@pytest.mark.skipif(WINDOWS, reason="x")\ndef test_fork():\n    assert fork(1)\n\n\n' + HEAD),
        ("day == 29", "day == 28"),
        ("(0, 0)", "(0, 1)"),
        ("(0, 0)", 'pytest.param(0, 0, id="zero")'),
        ("        (0, 0),\n", "", "        (100, 1),\n", "        (0, 0),\n        (100, 1),\n"),
        (
            "        (0, 0),\n",
            "",
            "def test_smoke",
            "def test_free():\n    assert fee(0) == 0\n\n\ndef test_smoke",
        ),
        (
            '["UTC", "CET", "Asia/Kathmandu"]',
            "ZONES",
            "TOLERANCE",
            'ZONES = ["CET", "UTC", "Asia/Kathmandu"]\nTOLERANCE',
        ),
        ("< 900", "< 800"),
        ("< 900", "== 345"),
        ("rel=1e-6", "rel=1e-9"),
        ('self.assertEqual(names(), ["a", "b"])', "assert names() == ['a', 'b']"),
        ("assert valid(text)", "assert valid(text) is True"),
        ("Anything else\n    is refused.", "We assert that\n    it's refused."),
        ("ValueError,", "DateError,"),
        (', match="not a date"):', ") as caught:", '("garbage")\n', '("garbage")\n' + MESSAGE),
    ],
}


@pytest.mark.parametrize("expected, edit", [(kind, edit) for kind in EDITS for edit in EDITS[kind]])
def test_edit(judge, expected, edit):
    judge("test_dates.py", SOURCE, edit, expected)
