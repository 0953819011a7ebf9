import json
from urllib.parse import quote, quote_plus

import pytest

from web3sentinel.records.redact import redact

PASSWORD = 'plum & "Tigér"+9*\\x!'


@pytest.mark.parametrize("field", ["pw", "password"])
@pytest.mark.parametrize(
    "spelt",
    [PASSWORD, quote_plus(PASSWORD, safe="*"), quote(PASSWORD, safe="!*"), json.dumps(PASSWORD)[1:-1]],
)
def test_a_known_secret_is_masked_however_it_is_spelt(field, spelt):
    assert redact(f"a=1&{field}={spelt}&b=2", [PASSWORD]) == f"a=1&{field}=[redacted]&b=2"
