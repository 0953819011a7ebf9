"""Our digests against eth-sig-util's, on seeded random data, some of it sloppy."""

import json
import random
import subprocess

import pytest

from tests.support.metamask import PROJECT
from tests.support.npm import npm_project
from web3sentinel.wallet.js_values import parse_json
from web3sentinel.wallet.legacy_typed_data import legacy_digest
from web3sentinel.wallet.typed_data import typed_data_digest

pytestmark = pytest.mark.slow

CASES = 4000
SCALARS = "address bool string bytes bytes1 bytes4 bytes32 uint8 uint64 uint uint256 int8 int24 int int256"
ODD_TYPES = ["uint7", "uint264", "bytes0", "bytes33", "byte", "Missing", "function", "tuple", ""]
SLOPPY = [
    *[None, True, False, [], [1, 2], ["0x01"], {}],
    *[0, 1, -1, 255, 256, -128, -129, 1.5, 2**53 - 1, 2**60, 1e30],
    *["", "0x", "0X1F", "0x1", "0xabc", "abcd", "0x" + "f" * 41, "0x" + "ab" * 33, "f" * 40],
    *["12", " 12 ", "-5", "+5", "-0x5", "0b11", "1e3", "1.0", "007"],
    *["true", "false", "hello world", "Grüße 🦊", "\ud800"],
]


class Maker(random.Random):
    def kind(self, structs):
        base = self.choice(structs if structs and self.random() < 0.25 else SCALARS.split())
        base = self.choice(ODD_TYPES) if self.random() < 0.01 else base
        return base + "".join(self.choices(["[]", "[2]"], k=self.choices([0, 1, 2], [12, 3, 1])[0]))

    def value(self, kind, types, depth=0):
        if self.random() < 0.12 or depth > 4:
            return self.choice(SLOPPY)
        if kind.endswith("]"):
            return [self.value(kind.rpartition("[")[0], types, depth + 1) for _ in range(self.randint(0, 3))]
        if kind in types:
            present = [field for field in types[kind] if self.random() > 0.03]
            return {field["name"]: self.value(field["type"], types, depth + 1) for field in present}
        size = int("".join(filter(str.isdigit, kind)) or 0)
        if "int" in kind:
            number = self.getrandbits(self.randint(1, size or 256))
            number = -(number // 2) if kind[0] == "i" and self.random() < 0.5 else number
            return self.choice([number, str(number), hex(abs(number))])
        if kind == "bool":
            return self.random() < 0.5
        if kind == "string":
            return "".join(self.choices("ab 0xé\n🦊", k=self.randint(0, 9)))
        return "0x" + self.randbytes(20 if kind == "address" else size or self.randint(0, 40)).hex()

    def fields(self, structs):
        return [{"name": f"field{n}", "type": self.kind(structs)} for n in range(self.randint(0, 3))]

    def data(self, version):
        if version == 1:
            return [{**field, "value": self.value(field["type"], {})} for field in self.fields([])]
        names = self.sample(["Order", "asset", "Zone", "Venue:Order", "_Fee", "Venue"], self.randint(1, 3))
        types = {name: self.fields(names) for name in names}
        if self.random() < 0.8:
            types["EIP712Domain"] = self.fields([])[:1]
        primary = self.choice(list(types))
        domain, message = (self.value(name, types) for name in ("EIP712Domain", primary))
        domain, message = (part if isinstance(part, dict) else {} for part in (domain, message))
        return {"types": types, "primaryType": primary, "domain": domain, "message": message}


def our_digest(line):
    version, data = parse_json(line).values()
    try:
        return (legacy_digest(data) if version == 1 else typed_data_digest(data, version=version)).hex()
    except ValueError:
        return None


@pytest.mark.parametrize("version", [1, 3, 4])
def test_digests_match_eth_sig_util(version):
    maker = Maker(version)
    lines = [json.dumps({"version": version, "data": maker.data(version)}) for _ in range(CASES)]
    run = {"cwd": npm_project(PROJECT), "capture_output": True, "text": True, "check": True}
    answers = subprocess.run(["node", "digests.js"], input="\n".join(lines), **run).stdout
    theirs = [json.loads(answer) for answer in answers.splitlines()]

    differences = [
        (line, digest) for line, digest in zip(lines, theirs, strict=True) if our_digest(line) != digest
    ]
    assert sorted(differences, key=lambda difference: len(difference[0]))[:3] == []
    assert CASES / 10 < theirs.count(None) < CASES * 2 / 3
