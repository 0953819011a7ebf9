"""One request to a model's endpoint, in the protocol that it speaks."""

import asyncio
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError

from web3sentinel.model.errors import ProviderUnavailable
from web3sentinel.model.protocols import chat, ollama, responses
from web3sentinel.model.replies import Completion
from web3sentinel.model.settings import ModelSettings
from web3sentinel.records.redact import redact

_PROTOCOLS = {"chat": chat, "responses": responses, "ollama": ollama}
_LONGEST_RETRY_AFTER = 120
_ADVICE = {
    401: " Check the API key.",
    404: " Check the base URL and the model's name.",
    429: " The rate limit or the quota is used up.",
}
# For a server that no preset covers: what to try in turn, when its refusal names a parameter that we sent.
_FALLBACKS = {
    "max_completion_tokens": ["max_completion_tokens"],
    "temperature": ["no_temperature"],
    "response_format": ["json_object", "no_format"],
    "json_schema": ["json_object"],
}


class _Refused(ProviderUnavailable):
    """The endpoint did not like the request itself."""


class Endpoint:
    """The `openai` client retries rate limits, server errors and timeouts, and obeys Retry-After."""

    def __init__(self, settings: ModelSettings, secrets: list[str]) -> None:
        self._settings = settings
        self._secrets = secrets
        self._name = f"{settings.model} at {urlsplit(settings.base_url).netloc.rpartition('@')[2]}"
        self._protocol = _PROTOCOLS[settings.api]
        self._fallbacks: set[str] = set()

    async def complete(self, request: dict[str, Any]) -> Completion:
        while True:
            fallbacks = set(self._fallbacks)
            sent = self._protocol.body(_adapted(request, fallbacks), self._settings)
            try:
                body = await self._post(_overlaid(sent, self._settings.extra))
            except _Refused as refusal:
                if self._protocol is not chat or not (
                    fallback := _fallback(str(refusal), request, fallbacks)
                ):
                    raise
                self._fallbacks.add(fallback)
                continue
            try:
                completion: Completion = self._protocol.completion(body)
            except ValidationError:
                raise ProviderUnavailable(f"{self._name} sent no completion: {self._quote(body)}") from None
            return completion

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
                url, body = self._protocol.url(settings.base_url), {"model": settings.model, **request}
                answer = await client.post(url, body=body, cast_to=bytes, options={"headers": unsent})
                return answer.decode(errors="replace")
        except (openai.APITimeoutError, TimeoutError):
            raise ProviderUnavailable(f"{self._name} did not answer in {settings.timeout:g} s.") from None
        except openai.APIStatusError as error:
            raise self._failure(error.status_code, error.response.text, request) from None
        except (openai.OpenAIError, UnicodeError) as error:
            cause = self._quote(str(error.__cause__ or error))
            raise ProviderUnavailable(f"{self._name} cannot be reached: {cause}") from None

    def _failure(self, status: int, body: str, request: dict[str, Any]) -> ProviderUnavailable:
        advice = _ADVICE.get(status, "")
        if "tools" in request and "tool" in body.lower():
            advice = " For a model with no tool calls, set tool_calls = false or QA_TOOL_CALLS=false."
        kind = _Refused if status in (400, 422) else ProviderUnavailable
        return kind(f"{self._name} answered HTTP {status}: {self._quote(body)}{advice}")

    def _quote(self, text: str) -> str:
        return " ".join(redact(text[:5000], self._secrets).split())[:400]


def _adapted(request: dict[str, Any], fallbacks: set[str]) -> dict[str, Any]:
    sent = dict(request)
    # The old name goes first: servers that lack the new one ignore it, and then nothing caps the reply.
    if "max_completion_tokens" in fallbacks:
        sent["max_completion_tokens"] = sent.pop("max_tokens")
    if "no_temperature" in fallbacks:
        sent.pop("temperature", None)
    if "no_format" in fallbacks:
        sent.pop("response_format", None)
    elif "json_object" in fallbacks and "response_format" in sent:
        sent["response_format"] = {"type": "json_object"}
    return sent


def _fallback(refusal: str, request: dict[str, Any], tried: set[str]) -> str | None:
    offered = (one for name, fallbacks in _FALLBACKS.items() if name in refusal.lower() for one in fallbacks)
    changing = (one for one in offered if _adapted(request, tried | {one}) != _adapted(request, tried))
    return next(changing, None)


def _overlaid(body: dict[str, Any], extra: dict[str, Any]) -> dict[str, Any]:
    """Tables merge, so that one option of the user's does not drop ours."""
    return body | {
        name: _overlaid(body[name], value)
        if isinstance(value, dict) and isinstance(body.get(name), dict)
        else value
        for name, value in extra.items()
    }
