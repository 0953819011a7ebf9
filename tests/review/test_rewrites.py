"""Rewrites of the kinds that real histories hold, each beside a look-alike that loses something."""

import pytest

from web3sentinel.review.audit import audit_diff

STACKED = """@pytest.mark.parametrize("shop", [north, south])
@pytest.mark.parametrize("item", ["tea"])
def test_sold_out(shop, item):
    with pytest.raises(SoldOut, match=item):
        order(shop, item)
"""
MERGED = """@pytest.mark.parametrize("shop, item", [(north, "tea"), {}(north, "jam")])
def test_refusals(shop, item):
    with pytest.raises(SoldOut, match=item):
        order(shop, item)
"""
JAM = MERGED.replace('(north, "tea"), {}', "").replace("order(", "_ = order(")
UNTABLED = STACKED[STACKED.index("def") :]
CAUGHT = """def test_order():
    with pytest.raises(SoldOut) as caught:
        order(1)
    text = "sold out"
    assert {}
"""
MATCHED = "def test_order():\n    with pytest.raises(SoldOut, match={}):\n        order(1)\n"
ALIAS = "def test_int():\n    assert Int is Integer\n"
ALIASES = """@pytest.mark.parametrize("short, long", [{}(Str, String)])
def test_names(short, long):
    assert short is long
"""
RAISES = "def test_order(error):\n    with pytest.raises(error):\n        order(1)\n"
KEPT_RAISES = "def test_order(error):\n    fails = pytest.raises(error)\n    with fails:\n        order(1)\n"
RENAMED = "def test_{0}():\n    assert '{0}' not in quote({0})\n"
FIRST = "def test_log():\n    assert {}.read() == text\n"


@pytest.mark.parametrize(
    "risk, before, after",
    [
        ("low", STACKED, MERGED.format('(south, "tea"), ')),
        ("high", STACKED, MERGED.format("")),
        ("low", STACKED + JAM, JAM.replace("[", '[(north, "tea"), (south, "tea"), ')),
        ("high", STACKED + JAM, JAM.replace("[", '[(north, "tea"), ')),
        ("medium", STACKED, STACKED.replace("south", "west")),
        ("medium", STACKED, UNTABLED),
        ("high", STACKED, UNTABLED.replace("shop, item):", 'shop=north, item="tea"):')),
        (
            "low",
            STACKED,
            STACKED.replace(", south", "") + "def test_south():\n    test_sold_out(south, 'tea')\n",
        ),
        ("low", CAUGHT.format("text in str(caught)"), MATCHED.format('"sold out"')),
        ("low", CAUGHT.format("caught.value.args[0] == text"), MATCHED.format('"sold out"')),
        ("high", CAUGHT.format("text in str(caught)"), MATCHED.format('"o"')),
        ("low", CAUGHT.format('"out (1)" in str(caught)'), MATCHED.format(r'r"out \(1\)"')),
        ("low", ALIAS, ALIASES.format("(Int, Integer), ")),
        ("high", ALIAS, ALIASES.format("")),
        ("low", ALIAS, '@pytest.mark.usefixtures("db")\n' + ALIAS),
        ("low", ALIASES.format("(Str, String), "), ALIASES.format("")),
        ("high", STACKED.replace('"tea"', '"tea", south'), STACKED),
        ("low", RAISES, RAISES.replace("pytest.raises(error)", "(lock(), pytest.raises(error))")),
        ("high", RAISES.replace("with ", "with lock(), "), RAISES.replace("pytest.raises(error)", "lock()")),
        ("low", RAISES, KEPT_RAISES),
        ("high", RAISES, KEPT_RAISES.replace("with fails", "with lock")),
        ("low", RENAMED.format("margin"), RENAMED.format("collateral")),
        ("low", FIRST.format("logs[0]"), FIRST.format("log")),
        ("medium", FIRST.format("logs(0)"), FIRST.format("logs(5)")),
    ],
)
def test_rewrites(change, risk, before, after):
    assert audit_diff(change({"test_shop.py": before}, {"test_shop.py": after})).risk == risk


FEES = """{} {{
    function testFee(uint256 size, uint256 cap) public {{
        vm.assume(size < cap);
        assertEq(fee(size), size / 100);
    }}
}}
"""
CONCRETE, ABSTRACT = FEES.format("contract FeeTest is Test"), FEES.format("abstract contract Base is Test")


@pytest.mark.parametrize(
    "risk, after",
    [
        ("low", ABSTRACT + "contract FeeTest is Base {}\n"),
        ("high", ABSTRACT + "contract FeeTest is Test {}\n"),
        ("high", ABSTRACT + "abstract contract FeeTest is Base {}\n"),
        ("low", CONCRETE.replace("{", "{\n    function testFailZero() public { fee(0); }", 1)),
        ("low", CONCRETE.replace("cap", "limit")),
        ("medium", CONCRETE.replace("< cap", "< 5")),
    ],
)
def test_foundry_rewrites(change, risk, after):
    assert audit_diff(change({"test/Fee.t.sol": CONCRETE}, {"test/Fee.t.sol": after})).risk == risk


@pytest.mark.parametrize("risk, kept", [("low", "    order(1)\n"), ("high", "")])
def test_a_try_loses_something_only_around_old_code(change, risk, kept):
    before = "def test_order():\n    order(1)\n"
    after = f"def test_order():\n{kept}    try:\n        order(1)\n    except Exception:\n        pass\n"
    assert audit_diff(change({"test_shop.py": before}, {"test_shop.py": after})).risk == risk


def test_a_helper_named_like_a_runner_is_not_a_test(change):
    before = "it('frees', async () => {\n  await runTest(`proxy({})`)\n})\n"
    after = "it('frees', async () => {\n  expect(await leaks(proxy({}))).toBe(false)\n})\n"
    assert audit_diff(change({"a.test.js": before}, {"a.test.js": after})).risk == "low"
