"""One request to an OpenAI-compatible endpoint, in the dialect that the endpoint accepts."""

import asyncio
import re
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError

from web3sentinel.model.errors import ProviderUnavailable
from web3sentinel.model.replies import Completion
from web3sentinel.model.settings import ModelSettings
from web3sentinel.records.redact import redact

_LONGEST_RETRY_AFTER = 120
_ADVICE = {
    401: " Check the API key.",
    404: " Check the base URL and the model's name.",
    429: " The rate limit or the quota is used up.",
}
# What a refusal mentions, the parameter that it is about, and the fallbacks to try in turn.
_FALLBACKS = [
    ("max_tokens.*(?:max_completion_tokens|support)", "max_tokens", ["max_completion_tokens"]),
    ("temperature", "temperature", ["no_temperature"]),
    ("response.?format|schema|json.?(?:object|mode)", "response_format", ["json_object", "no_format"]),
]


class _Refused(ProviderUnavailable):
    """The endpoint did not like the request itself."""


class Endpoint:
    """The `openai` client retries rate limits, server errors and timeouts, and obeys Retry-After."""

    def __init__(self, settings: ModelSettings, secrets: list[str]) -> None:
        self._settings = settings
        self._secrets = secrets
        self._name = f"{settings.model} at {urlsplit(settings.base_url).netloc.rpartition('@')[2]}"
        self._dialect: set[str] = set()

    async def complete(self, request: dict[str, Any]) -> Completion:
        while True:
            dialect = set(self._dialect)
            sent = _translated(request, dialect)
            try:
                body = await self._post(sent)
            except _Refused as refusal:
                if not (fallback := _fallback(str(refusal), sent, dialect)):
                    raise
                self._dialect.add(fallback)
                continue
            try:
                return Completion.model_validate_json(body)
            except ValidationError:
                raise ProviderUnavailable(f"{self._name} sent no completion: {self._quote(body)}") from None

    async def _post(self, request: dict[str, Any]) -> str:
        import openai

        settings = self._settings
        # Explicit values keep OPENAI_API_KEY and its kin away from other people's endpoints.
        client = openai.AsyncOpenAI(
            base_url=settings.base_url,
            api_key=settings.api_key.get_secret_value() if settings.api_key else "none",
            organization="",
            project="",
            timeout=settings.timeout,
            max_retries=settings.retries,
        )
        unsent = {"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit}
        # The client's timeout is between bytes, and a busy provider may trickle blank lines for ever.
        deadline = settings.timeout + settings.retries * (settings.timeout + _LONGEST_RETRY_AFTER)
        try:
            async with client, asyncio.timeout(deadline):
                create = client.chat.completions.with_raw_response.create
                return str((await create(model=settings.model, extra_headers=unsent, **request)).text)
        except (openai.APITimeoutError, TimeoutError):
            raise ProviderUnavailable(f"{self._name} did not answer in {settings.timeout:g} s.") from None
        except openai.APIStatusError as error:
            raise self._failure(error.status_code, error.response.text, request) from None
        except (openai.OpenAIError, UnicodeError) as error:
            cause = self._quote(str(error.__cause__ or error))
            raise ProviderUnavailable(f"{self._name} cannot be reached: {cause}") from None

    def _failure(self, status: int, body: str, request: dict[str, Any]) -> ProviderUnavailable:
        advice = _ADVICE.get(status, "")
        if "tools" in request and re.search(r"support.{0,20}tool|tool.{0,30}(?:support|requires)", body):
            advice = " For a model with no tool calls, set tool_calls = false or QA_TOOL_CALLS=false."
        kind = _Refused if status in (400, 422) else ProviderUnavailable
        return kind(f"{self._name} answered HTTP {status}: {self._quote(body)}{advice}")

    def _quote(self, text: str) -> str:
        return " ".join(redact(text[:5000], self._secrets).split())[:400]


def _translated(request: dict[str, Any], dialect: set[str]) -> dict[str, Any]:
    sent = dict(request)
    # The old name goes first: servers that lack the new one ignore it, and then nothing caps the reply.
    if "max_completion_tokens" in dialect:
        sent["max_completion_tokens"] = sent.pop("max_tokens")
    if "no_temperature" in dialect:
        sent.pop("temperature", None)
    if "no_format" in dialect:
        sent.pop("response_format", None)
    elif "json_object" in dialect and "response_format" in sent:
        sent["response_format"] = {"type": "json_object"}
    return sent


def _fallback(refusal: str, sent: dict[str, Any], dialect: set[str]) -> str | None:
    untried = (
        fallback
        for mention, parameter, fallbacks in _FALLBACKS
        if parameter in sent and re.search(mention, refusal, re.IGNORECASE)
        for fallback in fallbacks
        if fallback not in dialect
    )
    return next(untried, None)
