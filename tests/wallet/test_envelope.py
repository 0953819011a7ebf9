import subprocess
import sys

import eth_account
import pytest
from eth_utils import to_checksum_address
from hypothesis import given, settings
from hypothesis import strategies as st

from web3sentinel.wallet.envelope import signed_by
from web3sentinel.wallet.keys import Account


def hex_of(least, most):
    return st.binary(min_size=least, max_size=most).map(lambda raw: "0x" + raw.hex())


QUANTITY = st.integers(0, 2**256 - 1).map(hex)
ACCESS_LIST = st.lists(
    st.fixed_dictionaries({"address": hex_of(20, 20), "storageKeys": st.lists(hex_of(32, 32), max_size=3)}),
    max_size=3,
)
COMMON = {
    "chainId": st.integers(1, 2**53).map(hex),
    "nonce": QUANTITY,
    "gas": QUANTITY,
    "data": hex_of(0, 300),
}
OPTIONAL = {"to": hex_of(20, 20), "value": QUANTITY, "accessList": ACCESS_LIST}
TRANSACTIONS = st.fixed_dictionaries(
    COMMON | {"gasPrice": QUANTITY}, optional=OPTIONAL | {"type": st.sampled_from(["0x0", "0x1"])}
) | st.fixed_dictionaries(
    COMMON | {"maxFeePerGas": QUANTITY, "maxPriorityFeePerGas": QUANTITY},
    optional=OPTIONAL | {"type": st.just("0x2")},
)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(TRANSACTIONS, st.integers(1, 2**255))
def test_the_bytes_are_those_of_eth_account(transaction, key):
    fields = dict(transaction)
    if fields.pop("type", None) == "0x1":
        fields.setdefault("accessList", [])
    if "to" in fields:
        fields["to"] = to_checksum_address(fields["to"])
    fields["chainId"] = int(fields["chainId"], 16)
    theirs = eth_account.Account.sign_transaction(fields, key.to_bytes(32)).raw_transaction
    assert signed_by(Account.from_key(key.to_bytes(32)), transaction) == theirs


@pytest.mark.parametrize("limit", [1_000, 20_000, 200_000])
def test_a_run_does_not_load_eth_account_and_the_recursion_limit_stays_as_it_was(limit):
    script = f"""import sys
sys.setrecursionlimit({limit})
import web3sentinel.run.pipeline
print("eth_account" in sys.modules)
import eth_account
print(sys.getrecursionlimit())"""
    said = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert said.split() == ["False", str(limit)]


def test_deep_json_from_a_page_is_refused_under_a_high_recursion_limit():
    script = """import sys
from web3sentinel.guard.content import Content
from web3sentinel.wallet.js_values import parse_json
sys.setrecursionlimit(1_000_000)
deep = '["]]", ' * 500_000
print(Content(deep.encode(), limit=2**25).json, parse_json('["' + "[" * 9_000 + '"]') == ["[" * 9_000])
try:
    parse_json(deep)
except ValueError as error:
    print(error)"""
    said = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert said.splitlines() == ["None True", "The data is nested more than 64 deep."]
