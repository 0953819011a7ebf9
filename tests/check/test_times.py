from datetime import UTC, datetime

import pytest

from web3sentinel.page.screen import Line, Screen
from web3sentinel.page.times import endings_on

NOW, DAY = datetime(2030, 1, 1, 12, tzinfo=UTC).timestamp(), 86_400


@pytest.mark.parametrize(
    ("lines", "days"),
    [
        (["Time remaining:", "29d 12h"], [29.5]),
        (["Locked for 3 months"], [90]),
        (["Cooldown: 1 week, 2 days"], [9]),
        (["Unlocks in 720 min"], [0.5]),
        (["Due date", "Jan 31, 2030"], [30]),
        (["Ends on 2/1/2030, 9:15 AM"], [31, 1]),
        (["Due 2030-01-11"], [10]),
        (["Due 45/45/2030"], []),
        (["Volume in 24h"], []),
        (["5 stETH left"], []),
    ],
)
def test_when_a_screen_says_that_something_ends(lines, days):
    plain = {"path": [], "live": False, "dialog": False, "announced": False, "control": None, "code": False}
    screen = Screen("", "", [], [Line(text=text, **plain) for text in lines])
    assert [seconds / DAY for ending in endings_on(screen, NOW) for seconds in ending.seconds] == days
