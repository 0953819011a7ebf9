"""The passwords and tokens in the app's URL. The browser gets them, and every output a variable's name.

They are remembered for the whole process, since a route, an error or a page's text can carry one anywhere.
"""

import os
import re
from base64 import b64encode
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Literal, TypeVar, get_origin
from urllib.parse import quote, unquote

from pydantic import BaseModel

from web3sentinel.errors import UsageError
from web3sentinel.records.spellings import spellings
from web3sentinel.records.urls import origin_of

T = TypeVar("T")

_PREFIX = "WEB3SENTINEL_URL_"
_PLACEHOLDER = re.compile(rf"\$\{{({_PREFIX}\w+)\}}")
_USER_INFO = re.compile(r"\s*\w+://([^:/?#]*)(?::([^/?#]*))?@")
_PARAMETER = re.compile(r"[?&#;]([\w.-]+)=([^&#\s]+)")
_SECRET_NAME = re.compile(
    r".*(?:token|key|secret|pass|password|passwd|passcode|passphrase|pwd|signature|auth|authorization|jwt"
    r"|credentials?|session|session[-_]?id|access[-_]?code|vercel_share)|sig|sid",
    re.IGNORECASE,
)
# In a dApp, `?token=` and `?inputToken=` are as often an asset's address or symbol.
_ASSET_NAME = re.compile(
    r"(?:in|out|input|output|from|to|buy|sell|base|quote|src|dst)?[-_]?token", re.IGNORECASE
)
_ASSET = re.compile(r"(?:\w{1,10}:)?0x[0-9a-fA-F]{40}|[A-Za-z.]{1,6}|\d{1,5}|[A-Z0-9]{1,5}")
_SHORTEST_ALONE = 6
"""A shorter secret could be any word, so it is known only by its place in a URL."""
_OUR_OWN_FIELDS = ("id", "rule", "screenshot", "screenshots", "trace", "started", "config")

_patterns: dict[re.Pattern[str], str] = {}


def keep_secret(url: str) -> None:
    """From now on, `hidden` takes this URL's credentials out of any text."""
    for variable, (before, secret, after) in _credentials_in(url).items():
        if not secret.startswith("$"):  # it is filled in when the app boots
            around = ("", "") if len(unquote(secret)) >= _SHORTEST_ALONE else (before, after)
            _remember(variable, *around, secret, unquote(secret))
    if (user := _USER_INFO.match(url)) and user[2]:
        header = b64encode(unquote(f"{user[1]}:{user[2]}").encode(errors="replace")).decode()
        _remember(f"{_PREFIX}PASSWORD", "Basic ", "", header)


def hidden(value: T) -> T:
    """Text, a JSON value or a model, with `${WEB3SENTINEL_URL_…}` in place of each credential."""
    safe: T = _with_texts(value, _hide) if _patterns else value
    return safe


def restored(value: T, url: str = "") -> T:
    """Undo `hidden`, with the credentials that `url` has, or else from the environment."""
    given = {variable: secret for variable, (_, secret, _) in _credentials_in(url).items()}
    missing: dict[str, None] = {}

    def secret_of(placeholder: re.Match[str]) -> str:
        variable = placeholder[1]
        secret = given.get(variable) or quote(os.environ.get(variable, "").strip(), safe="%+=:,!$'()*")
        if not secret:
            missing[variable] = None
        elif variable not in given and len(secret) >= _SHORTEST_ALONE:
            _remember(variable, "", "", secret, unquote(secret))
        return secret

    filled: T = _with_texts(value, partial(_PLACEHOLDER.sub, secret_of))
    if missing:
        raise UsageError(
            f"The app's URL had credentials, which were not stored. Set {' and '.join(missing)} "
            "in the environment."
        )
    return filled


def without_login(url: str) -> str:
    """For the browser, which refuses every relative `fetch` of a page whose own URL has a login."""
    return url.replace(url[user.start(1) : user.end()], "", 1) if (user := _USER_INFO.match(url)) else url


def login_of(url: str) -> dict[str, str] | None:
    """As Playwright's `http_credentials` takes it."""
    if not (user := _USER_INFO.match(url)):
        return None
    return {"username": unquote(user[1]), "password": unquote(user[2] or ""), "origin": origin_of(url)}


def variables_in(text: str) -> list[str]:
    return list(dict.fromkeys(_PLACEHOLDER.findall(text)))


def _credentials_in(url: str) -> dict[str, tuple[str, str, str]]:
    """By variable: what stands before the secret, the secret, and a pattern for what follows it."""
    found: dict[str, tuple[str, str, str]] = {}
    for name, *place in _places(url):
        variable = _PREFIX + re.sub(r"\W", "_", name.upper(), flags=re.ASCII).strip("_")
        before, secret, after = place
        found[f"{variable}_{len(found) + 1}" if variable in found else variable] = before, secret, after
    return found


def _places(url: str) -> Iterator[tuple[str, str, str, str]]:
    if user := _USER_INFO.match(url):
        if user[2]:
            yield "password", f"{user[1]}:", user[2], "@"
        elif user[1]:  # a token, given as the user's name
            yield "user", "://", user[1], ":?@"
    for name, value in _PARAMETER.findall(url):
        is_an_asset = _ASSET_NAME.fullmatch(name) and _ASSET.fullmatch(unquote(value))
        if (_SECRET_NAME.fullmatch(name) and not is_an_asset) or re.match(r"eyJ[\w-]+\.[\w-]+\.", value):
            yield name, f"{name}=", value, r"(?!\w)"


def _remember(variable: str, before: str, after: str, *forms: str) -> None:
    secret = "|".join(spellings(form).pattern for form in dict.fromkeys(forms))
    _patterns[re.compile(f"(?<={re.escape(before)})(?:{secret})(?={after})")] = f"${{{variable}}}"


def _hide(text: str) -> str:
    # The longest first, in case one secret holds another.
    for pattern, placeholder in sorted(_patterns.copy().items(), key=lambda item: -len(item[0].pattern)):
        parts = _PLACEHOLDER.split(text)
        text = "".join(
            f"${{{part}}}" if number % 2 else pattern.sub(placeholder, part)
            for number, part in enumerate(parts)
        )
    return text


def _with_texts(value: Any, change: Callable[[str], str]) -> Any:
    """A copy with `change` made to each text. Our own words stay, though a password may be one of them."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list | tuple):
        return type(value)([_with_texts(item, change) for item in value])
    if isinstance(value, dict):
        return {key: _with_texts(item, change) for key, item in value.items()}
    if isinstance(value, BaseModel):
        changes = {
            name: changed
            for name, field in type(value).model_fields.items()
            if name not in _OUR_OWN_FIELDS and get_origin(field.annotation) is not Literal
            if (changed := _with_texts(getattr(value, name), change)) != getattr(value, name)
        }
        return value.model_copy(update=changes)
    return value
