"""Signing messages and typed data, with the checks that real wallets make first."""

import re
from typing import Any

from eth_utils.address import is_checksum_address
from eth_utils.crypto import keccak

from web3sentinel.records.intent import Intent
from web3sentinel.wallet.call import Call
from web3sentinel.wallet.js_values import hex_bytes, is_hex, is_truthy, parse_json, utf16_length
from web3sentinel.wallet.keys import Account, recover
from web3sentinel.wallet.legacy_typed_data import legacy_digest
from web3sentinel.wallet.refusals import INTERNAL, INVALID_INPUT, Blocked, Refusal, invalid_params
from web3sentinel.wallet.safe import Safe
from web3sentinel.wallet.supplied_key import require_signable
from web3sentinel.wallet.typed_data import typed_data_digest

_BARE_HEX = re.compile(r"[0-9a-fA-F]+")


async def personal_sign(call: Call) -> str:
    text, address = call.positional(2)
    if _resembles_address(text) and not _resembles_address(address):
        text, address = address, text
    account = call.signer(address)
    if not text or not isinstance(text, str):
        raise Refusal(INTERNAL, f'Invalid message "data": {text} must be a valid string.')
    is_bytes = is_hex(text) or (call.persona.signs_bare_hex_as_bytes and _BARE_HEX.fullmatch(text))
    message = hex_bytes(text) if is_bytes else text.encode()
    intent = await call.network.decoder.message(message)
    return await _sign(call, account, _personal_digest(message), intent, message.decode(errors="replace"))


async def ec_recover(call: Call) -> str:
    text, signature = call.positional(2)
    if not isinstance(text, str) or not is_hex(signature):
        raise Refusal(INTERNAL, "Expected a message, and a signature as a hexadecimal string.")
    message = hex_bytes(text) if is_hex(text) or text == "0x" else text.encode()
    try:
        return recover(_personal_digest(message), hex_bytes(signature))
    except ValueError:
        raise Refusal(INTERNAL, "Invalid signature.") from None


async def sign_legacy_typed_data(call: Call) -> str:
    fields, address = call.positional(2)
    account = call.signer(address)
    if not isinstance(fields, list):
        raise Refusal(INTERNAL, 'Invalid message "data": must be a valid array.')
    try:
        digest = legacy_digest(fields)
    except ValueError:
        raise Refusal(INTERNAL, "Expected EIP712 typed data.") from None
    names = ",".join(str(field["name"]) for field in fields)
    return await _sign(call, account, digest, await call.network.decoder.typed_data(fields), names)


async def sign_typed_data(call: Call) -> str:
    address, given = call.positional(2)
    account = call.signer(address)
    if not isinstance(given, str) and not call.persona.takes_typed_data_objects:
        raise invalid_params("data is not a validate JSON string")
    try:
        data = parse_json(given) if isinstance(given, str) else given
        _check_shape(data)
        _check_domain(call, data["domain"])
        _check_own_accounts(call, data)
        digest = typed_data_digest(data, version=int(call.method[-1]))
    except ValueError as error:
        raise Refusal(INTERNAL, str(error)[:500]) from None
    return await _sign(
        call, account, digest, await call.network.decoder.typed_data(data), data["primaryType"]
    )


async def _sign(call: Call, account: Account, digest: bytes, intent: Intent, subject: str) -> str:
    await call.confirm(intent)
    if not account.can_sign:
        raise Blocked("a watch-only account has no key to sign with.")
    require_signable(call, account, subject)
    signature = (
        await _as_a_safe(call, account, digest) if isinstance(account, Safe) else account.sign_digest(digest)
    )
    call.frame.timeline.keep_secret(signature[2:] if isinstance(account, Safe) else signature[2:66])
    call.entry.outcome = "signed"
    return signature


async def _as_a_safe(call: Call, safe: Safe, digest: bytes) -> str:
    if len(safe.owners) > 1:
        await call.state.second_signature(call.entry)
    is_deployed = await call.read("eth_getCode", safe.address, "latest") != "0x"
    return safe.signature_of(digest, call.network.chain_id, is_deployed=is_deployed)


def _personal_digest(message: bytes) -> bytes:
    return keccak(b"\x19Ethereum Signed Message:\n%d%b" % (len(message), message))


def _resembles_address(value: Any) -> bool:
    return isinstance(value, str) and utf16_length(value) == 42


def _check_shape(data: Any) -> None:
    if data is None:
        raise Refusal(INTERNAL, 'Invalid message "data": Must be a valid string or object.')
    match data:
        case {"types": dict(types), "primaryType": str(primary)} if re.sub(r"\[\d*\]", "", primary) in types:
            pass
        case _:
            raise Refusal(INVALID_INPUT, "Invalid input.")
    domain = data.get("domain")
    if isinstance(domain, dict) and is_truthy(contract := domain.get("verifyingContract")):
        if not isinstance(contract, str):
            raise Refusal(INTERNAL, "verifyingContract must be a string.")
        domain["verifyingContract"] = contract = re.sub("^0X", "0x", contract)
        is_address = re.fullmatch(r"0x[0-9a-f]{40}", contract) or is_checksum_address(contract)
        if not is_address and contract != "cosmos":
            raise Refusal(INVALID_INPUT, "Invalid input.")
    fields_are_typed = all(
        isinstance(fields, list) and all(map(_is_field, fields)) for fields in types.values()
    )
    if not (fields_are_typed and isinstance(domain, dict) and isinstance(data.get("message"), dict)):
        raise Refusal(INTERNAL, "Data must conform to EIP-712 schema.")


def _is_field(field: Any) -> bool:
    return (
        isinstance(field, dict) and isinstance(field.get("name"), str) and isinstance(field.get("type"), str)
    )


def _check_domain(call: Call, domain: dict[str, Any]) -> None:
    if is_truthy(chain_id := domain.get("chainId")):
        if isinstance(chain_id, str) and (digits := re.match(r"0x[0-9a-fA-F]+|\s*[0-9]{1,30}", chain_id)):
            chain_id = int(digits[0], 16 if chain_id.startswith("0x") else 10)
        if chain_id is True or chain_id != call.network.chain_id:
            raise Refusal(
                call.persona.wrong_typed_data_chain_code,
                f'Provided chainId "{chain_id}" must match the active chainId "{call.network.chain_id}"',
            )


def _check_own_accounts(call: Call, data: dict[str, Any]) -> None:
    if call.state.owns(data["domain"].get("verifyingContract")):
        raise Refusal(
            INTERNAL, "External signature requests cannot use internal accounts as the verifying contract."
        )
    if data["primaryType"] == "Delegation" and call.state.owns(data["message"].get("delegator")):
        raise Refusal(INTERNAL, "External signature requests cannot sign delegations for internal accounts.")
