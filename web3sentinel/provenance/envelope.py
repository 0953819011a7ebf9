"""The chain of attempts, as an in-toto Statement v1 in a DSSE envelope."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from securesystemslib.dsse import Envelope
from securesystemslib.exceptions import FormatError, VerificationError
from securesystemslib.signer import Key, Signer

from web3sentinel.errors import SentinelError, UsageError
from web3sentinel.provenance.attempt_record import Attempt
from web3sentinel.records.atomic import write_atomically
from web3sentinel.records.untrusted_json import load_json

PAYLOAD_TYPE = "application/vnd.in-toto+json"
STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
PREDICATE_TYPE = "urn:web3sentinel:attempts:v1"
_MALFORMED = (ValueError, KeyError, TypeError, AttributeError, RecursionError, FormatError)


class NotVerified(SentinelError):
    reason = "NOT_VERIFIED"
    exit_code = 1


@dataclass
class Chain:
    records: list[dict[str, Any]] = field(default_factory=list)
    """As they were written, so that a field added in a later version changes no hash."""

    @property
    def attempts(self) -> list[Attempt]:
        return [Attempt.model_validate(record) for record in self.records]

    @property
    def head(self) -> str | None:
        return digest(self.records[-1]) if self.records else None


def digest(record: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(record, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def seal(chain: Chain, path: Path, signer: Signer, *, name: str) -> None:
    statement = {
        "_type": STATEMENT_TYPE,
        "subject": [{"name": name, "digest": {"gitTree": chain.records[-1]["tree"]}}],
        "predicateType": PREDICATE_TYPE,
        "predicate": {"attempts": chain.records, "head": chain.head},
    }
    envelope = Envelope(json.dumps(statement).encode(), PAYLOAD_TYPE, {})
    envelope.sign(signer)
    write_atomically(path, json.dumps(envelope.to_dict()) + "\n")


def unseal(path: Path, key: Key) -> Chain:
    """The chain in an envelope that `key` signed, if every link holds."""
    try:
        envelope = Envelope.from_dict(load_json(path.read_bytes()))
        envelope.verify([key], threshold=1)
        statement = load_json(envelope.payload)
        types = (envelope.payload_type, statement["_type"], statement["predicateType"])
        if types != (PAYLOAD_TYPE, STATEMENT_TYPE, PREDICATE_TYPE):
            raise NotVerified(f"{path} is signed, but is not a record of attempts.")
        chain = Chain(statement["predicate"]["attempts"])
        _check_links(chain, statement, path)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    except VerificationError:
        raise NotVerified(f"{path} was changed after signing, or signed with another key.") from None
    except _MALFORMED:
        raise NotVerified(f"{path} is not a DSSE envelope with a record of attempts.") from None
    return chain


def _check_links(chain: Chain, statement: dict[str, Any], path: Path) -> None:
    previous = None
    for number, (attempt, record) in enumerate(zip(chain.attempts, chain.records, strict=True), start=1):
        if (attempt.number, attempt.previous) != (number, previous):
            raise NotVerified(f"The chain in {path} is broken before its attempt {number}.")
        previous = digest(record)
    subjects = [subject["digest"] for subject in statement["subject"]]
    if (
        not previous
        or previous != statement["predicate"]["head"]
        or subjects != [{"gitTree": record["tree"]}]
    ):
        raise NotVerified(f"The chain in {path} does not end with the attempt that the statement names.")
