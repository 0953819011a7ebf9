"""Say what a signature would grant."""

import re
from dataclasses import replace
from typing import Any

from web3sentinel.chain.directory import Directory
from web3sentinel.chain.phrases import Phrase, as_limit, listed, one_line, quantity
from web3sentinel.records.intent import Intent

_SIGN_IN = re.compile(r"(\S+) wants you to sign in with your Ethereum account:\r?\n(0x[0-9a-fA-F]{40})")
_SIGN_IN_FIELD = re.compile(r"^(URI|Chain ID|Nonce|Issued At|Expiration Time): (.*?)\r?$", re.MULTILINE)
_SHOWN_CHARACTERS = 120
_MAX_TOKENS = 50


def message_intent(message: bytes) -> Intent:
    try:
        text = message.decode()
    except UnicodeDecodeError:
        text = ""
    if found := _SIGN_IN.match(text):
        fields = {"domain": found[1], "address": found[2], **dict(_SIGN_IN_FIELD.findall(text))}
        return Intent(summary=one_line(f"sign in to {found[1]}"), action="sign-in", arguments=fields)
    if text and "".join(text.split()).isprintable():
        return Intent(summary=f'sign "{one_line(text, _SHOWN_CHARACTERS)}"', action="message")
    shown = one_line("0x" + message[:_SHOWN_CHARACTERS].hex(), _SHOWN_CHARACTERS)
    return Intent(summary=f"sign {len(message)} bytes, {shown}", action="message")


async def typed_data_intent(data: dict[str, Any] | list[Any], directory: Directory) -> Intent:
    if isinstance(data, list):  # the first version of eth_signTypedData
        message = {field["name"]: field["value"] for field in data}
        data = {"primaryType": "typed data", "message": message}
    kind, domain, message = data["primaryType"], data.get("domain") or {}, data["message"]
    contract = domain.get("verifyingContract") or None
    if not (phrase := await _grant(kind, contract, message, directory)):
        app = f" for {domain['name']}" if domain.get("name") else ""
        phrase = f"sign {kind}({listed(message, directory)}){app}", ()
    summary, amounts = phrase
    return Intent(summary=one_line(summary), action=kind, to=contract, arguments=message, amounts=amounts)


async def _grant(kind: str, contract: str | None, message: Any, directory: Directory) -> Phrase | None:
    through = ""
    match kind, message:
        case "Permit", {"spender": _, "value": raw} if contract:
            amounts = [as_limit(await directory.amount(contract, quantity(raw)))]
        case "Permit", {"spender": _, "allowed": allowed} if contract:  # DAI's is all or nothing
            amounts = [replace(await directory.amount(contract, 0), unlimited=bool(allowed))]
        case _, {"spender": _, "details": grants} | {"spender": _, "permitted": grants} if "Permit" in kind:
            grants = grants[:_MAX_TOKENS] if isinstance(grants, list) else [grants]
            amounts = [as_limit(await directory.amount(g["token"], quantity(g["amount"]))) for g in grants]
            through = " through Permit2"
        case "TransferWithAuthorization" | "ReceiveWithAuthorization", {"to": to, "value": raw} if contract:
            amount = await directory.amount(contract, quantity(raw))
            return f"authorise a transfer of {amount} to {directory.label(to)}", (amount,)
        case _:
            return None
    spender = directory.label(message["spender"])
    return f"permit {spender} to spend {' and '.join(map(str, amounts))}{through}", tuple(amounts)
