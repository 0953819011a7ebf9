"""What stages call. Every request is redacted and paid for here."""

import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any
from urllib.parse import quote, quote_plus

from web3sentinel.model.budget import Budget, Usage
from web3sentinel.model.endpoint import Endpoint
from web3sentinel.model.errors import OutputInvalid, ProviderUnavailable
from web3sentinel.model.prompts import Message, schema_request, system_message, user_message
from web3sentinel.model.replies import Counts, M, Said, parsed
from web3sentinel.model.settings import ModelSettings
from web3sentinel.records.redact import MASK, redact

_LEAST_OUTPUT_TOKENS = 4096
_SMALL_CONTEXTS = (2048, 4096)
"""The defaults of local servers that cut a longer prompt and do not say so."""
# On the high side: hex and code take more tokens than prose.
_BYTES_PER_TOKEN = 3
_TOKENS_PER_IMAGE = 1600
_TEXT_FIELDS = ("content", "text", "arguments")


class ModelClient:
    """Holds no connection, so it needs no closing and works on any event loop."""

    def __init__(
        self, settings: ModelSettings, *, budget: Budget | None = None, secrets: Iterable[str] = ()
    ) -> None:
        self.settings = settings
        self.budget = budget or Budget()
        self.usage = Usage()
        """This client's share of the budget's usage."""
        self._secrets: list[str] = []
        self.hide(*secrets, settings.api_key.get_secret_value() if settings.api_key else "")
        self._endpoint = Endpoint(settings, self._secrets)

    def hide(self, *secrets: str) -> None:
        """Keep these out of every later request, also as JSON and URLs spell them."""
        for secret in filter(None, secrets):
            spellings = {secret, json.dumps(secret)[1:-1], quote(secret, safe=""), quote_plus(secret)}
            self._secrets += spellings - set(self._secrets)
        self._secrets.sort(key=len, reverse=True)

    async def ask(
        self,
        shape: type[M],
        *,
        system: str,
        prompt: str,
        images: Sequence[bytes] = (),
        temperature: float | None = None,
        max_output_tokens: int | None = None,
        check: Callable[[M], object] | None = None,
        repairs: int = 1,
    ) -> M:
        """A reply that fits `shape`, and on which `check` raises no ValueError.

        One that does not goes back to the model with what is wrong, `repairs` times.
        """
        schema = shape.model_json_schema()
        messages = [system_message(system, schema_request(schema)), user_message(prompt, images)]
        for _ in range(repairs + 1):
            said = await self.send(
                messages, schema=schema, temperature=temperature, max_output_tokens=max_output_tokens
            )
            try:
                reply = parsed(said.text, shape)
                if check:
                    check(reply)
            except ValueError as error:
                problem = str(error)
            else:
                return reply
            messages.append(said.in_history())
            messages.append(user_message(f"That reply cannot be used: {problem}\nSend it again, mended."))
        raise OutputInvalid(f"The reply of {self.settings.model} cannot be used: {self._clean(problem)}")

    async def send(
        self,
        messages: list[Message],
        *,
        schema: dict[str, Any] | None = None,
        tools: list[dict[str, Any]] | None = None,
        temperature: float | None = None,
        max_output_tokens: int | None = None,
    ) -> Said:
        """One whole reply. `ask` and `Conversation` are built on this."""
        messages = self._redacted(messages)
        input_guess = _estimate([messages, tools])
        max_output_tokens = max_output_tokens or self._affordable_output(input_guess)
        request = {
            "messages": messages,
            "max_tokens": max_output_tokens,
            "temperature": temperature,
            "tools": tools,
            "response_format": schema
            and {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}},
        }
        with self.budget.hold(self._usage(input_guess, max_output_tokens)):
            completion = await self._endpoint.complete({k: v for k, v in request.items() if v is not None})
            choice = completion.choices[0]
            self._pay(completion.usage or Counts(), input_guess, _estimate(choice.message.model_dump()))
        self._require_the_whole_prompt(completion.usage or Counts(), input_guess)
        if choice.finish_reason == "length":
            raise OutputInvalid(
                f"The reply of {self.settings.model} was cut off, "
                f"at {max_output_tokens:,} output tokens or the end of its context. See max_output_tokens."
            )
        if choice.message.refusal or choice.finish_reason == "content_filter":
            why = self._clean(choice.message.refusal or "a content filter stopped it")[:300]
            raise OutputInvalid(f"{self.settings.model} declined to answer: {why}")
        return choice.message

    def _affordable_output(self, input_guess: int) -> int:
        """A generous cap must not keep the last of a budget from being spent."""
        tokens = self.settings.max_output_tokens
        while tokens > _LEAST_OUTPUT_TOKENS and not self.budget.fits(self._usage(input_guess, tokens)):
            tokens = max(tokens // 2, _LEAST_OUTPUT_TOKENS)
        return tokens

    def _require_the_whole_prompt(self, counts: Counts, input_guess: int) -> None:
        read = counts.prompt_tokens or 0
        if input_guess > 1.5 * read and any(0 <= size - read <= 2 for size in _SMALL_CONTEXTS):
            raise ProviderUnavailable(
                f"{self.settings.model} read {read:,} tokens of a prompt of about {input_guess:,}. "
                'Give its server a larger context. For Ollama, set provider = "ollama" or QA_PROVIDER=ollama.'
            )

    def _pay(self, counts: Counts, input_guess: int, output_guess: int) -> None:
        given_input = max(counts.prompt_tokens or 0, 0)
        given_output = max(counts.completion_tokens or 0, 0)
        input_tokens = given_input or input_guess
        # Some providers count reasoning in the total alone.
        output_tokens = max(given_output or output_guess, (counts.total_tokens or 0) - input_tokens)
        usage = self._usage(input_tokens, output_tokens, estimated=not (given_input and given_output))
        self.usage += usage
        self.budget.spend(usage)

    def _usage(self, input_tokens: int, output_tokens: int, *, estimated: bool = False) -> Usage:
        dollars = self.settings.cost(input_tokens, output_tokens)
        return Usage(1, input_tokens, output_tokens, dollars, estimated)

    def _redacted(self, value: Any, field: str = "") -> Any:
        """Only the words: images, call ids and signed reasoning must arrive as they are."""
        if isinstance(value, dict):
            return {name: self._redacted(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [self._redacted(item) for item in value]
        return self._clean(value) if isinstance(value, str) and field in _TEXT_FIELDS else value

    def _clean(self, text: str) -> str:
        # Known secrets go first, since a pattern might mask a part of one and leave the rest.
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return redact(text).encode(errors="replace").decode()  # a page's text can hold half a surrogate pair


def _estimate(value: Any) -> int:
    if isinstance(value, dict):
        if value.get("type") == "image_url":
            return _TOKENS_PER_IMAGE
        return sum(1 + _estimate(item) for name, item in value.items() if name != "encrypted_content")
    if isinstance(value, list):
        return sum(map(_estimate, value))
    return len(str(value or "").encode(errors="replace")) // _BYTES_PER_TOKEN
