"""Which model each stage talks to: the environment first, then the config's `[models]` over it."""

import os
from collections.abc import Mapping
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, SecretStr

from web3sentinel.errors import UsageError
from web3sentinel.records.files import validated
from web3sentinel.records.strict import Strict

Stage = Literal["plan", "agent", "auditor", "proposer", "review", "second_opinion", "docs", "brain"]

PROVIDERS = {
    "anthropic": "https://api.anthropic.com/v1",
    "deepseek": "https://api.deepseek.com/v1",
    "gemini": "https://generativelanguage.googleapis.com/v1beta/openai",
    "groq": "https://api.groq.com/openai/v1",
    "ollama": "http://localhost:11434/v1",
    "openai": "https://api.openai.com/v1",
    "openrouter": "https://openrouter.ai/api/v1",
    "together": "https://api.together.xyz/v1",
}
Api = Literal["chat", "responses", "ollama"]
_OWN_APIS: dict[str, Api] = {"openai": "responses", "ollama": "ollama"}
"""The other providers take chat completions."""
_OLLAMA_PORT = ":11434"
_VISION_STAGES = ("auditor", "proposer")
_FROM_ENVIRONMENT = (
    *("base_url", "provider", "api", "api_key", "model", "tool_calls"),
    *("input_price", "output_price", "max_output_tokens", "context_tokens"),
)


class _Tuning(Strict):
    api: Api = "chat"
    """The provider's own, if one is named."""
    max_output_tokens: int = Field(32_000, gt=0)
    """For one reply, with its reasoning."""
    context_tokens: int = Field(32_768, gt=0)
    """The context that Ollama is asked for."""
    extra: dict[str, Any] = Field(default_factory=dict)
    """Put into each request's body as it is."""
    tool_calls: bool = True
    """False for an endpoint that has none: tools are then chosen in JSON-schema replies."""
    input_price: float | None = Field(None, ge=0)
    """Dollars for a million tokens."""
    output_price: float | None = Field(None, ge=0)
    timeout: float = Field(180, gt=0)
    """Seconds for one try."""
    retries: int = Field(3, ge=0, le=10)


class ModelSettings(_Tuning):
    """All that a client needs."""

    model: str
    base_url: str = Field(pattern=r"^https?://[^/\s]+\S*$")
    api_key: SecretStr | None = None

    def cost(self, input_tokens: int, output_tokens: int) -> float | None:
        if self.input_price is None or self.output_price is None:
            return None
        return (input_tokens * self.input_price + output_tokens * self.output_price) / 1e6


class ModelConfig(_Tuning):
    """One table under `[models]`. What it leaves out is inherited."""

    enabled: bool = True
    model: str | None = None
    provider: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None


class ModelsConfig(Strict):
    max_tokens: int = Field(5_000_000, gt=0)
    """For a whole run, input and output together."""
    max_dollars: float | None = Field(None, gt=0)
    default: ModelConfig = ModelConfig()
    vision: ModelConfig = ModelConfig()
    plan: ModelConfig = ModelConfig()
    agent: ModelConfig = ModelConfig()
    auditor: ModelConfig = ModelConfig()
    proposer: ModelConfig = ModelConfig()
    review: ModelConfig = ModelConfig()
    second_opinion: ModelConfig = ModelConfig()
    docs: ModelConfig = ModelConfig()
    brain: ModelConfig = ModelConfig()

    def settings(self, stage: Stage, *, environ: Mapping[str, str] = os.environ) -> ModelSettings | None:
        """The stage's model, or None if it has none and so does not run."""
        layers = [_from_environment("QA", environ), self.default.model_dump(exclude_unset=True)]
        if stage in (*_VISION_STAGES, "second_opinion"):
            layers.append({"model": None})  # they borrow the endpoint, never the text model
        if stage in _VISION_STAGES:
            layers += [_from_environment("VISION", environ), self.vision.model_dump(exclude_unset=True)]
        merged = _merge([*layers, getattr(self, stage).model_dump(exclude_unset=True)])
        if not merged.pop("enabled", True) or not merged.get("model"):
            return None
        settings = validated(ModelSettings, _resolved(merged, environ), source=f"The {stage} model")
        if self.max_dollars and settings.cost(0, 0) is None:
            raise UsageError(f"models.max_dollars needs input_price and output_price for {settings.model}.")
        return settings


def _from_environment(prefix: str, environ: Mapping[str, str]) -> dict[str, Any]:
    given = {name: environ.get(f"{prefix}_{name.upper()}", "").strip() for name in _FROM_ENVIRONMENT}
    return {name: value for name, value in given.items() if value}


def _merge(layers: list[dict[str, Any]]) -> dict[str, Any]:
    """Later layers win. A key and a protocol stay with their endpoint, and prices with their model."""
    merged: dict[str, Any] = {}
    for layer in layers:
        stale: list[str] = []
        if url := _base_url(layer):
            stale += ["base_url", "provider"]
            if _base_url(merged) not in (None, url):
                stale += ["api_key", "api_key_env", "api", "extra"]
        if "api_key" in layer:
            stale.append("api_key_env")
        if "model" in layer and merged.get("model") not in (None, layer["model"]):
            stale += ["input_price", "output_price"]
        merged = {name: value for name, value in merged.items() if name not in stale} | layer
    return merged


def _base_url(layer: dict[str, Any]) -> str | None:
    """A provider that we do not know stands for itself, and is refused only if a stage uses it."""
    provider = (layer.get("provider") or "").lower()
    return (layer.get("base_url") or PROVIDERS.get(provider, provider)).rstrip("/") or None


def _resolved(merged: dict[str, Any], environ: Mapping[str, str]) -> dict[str, Any]:
    url, provider = _base_url(merged), merged.pop("provider", None)
    if not url:
        raise UsageError(f"The model {merged['model']} has no endpoint. Set QA_BASE_URL or QA_PROVIDER.")
    if not merged.get("base_url") and provider.lower() not in PROVIDERS:
        raise UsageError(f'Unknown provider "{provider}". Give a base URL, or one of {", ".join(PROVIDERS)}.')
    if variable := merged.pop("api_key_env", None):
        merged["api_key"] = environ.get(variable, "").strip()
        if not merged["api_key"]:
            raise UsageError(f"The config names the environment variable {variable}, which is not set.")
    return {"api": _api_of(url, provider)} | merged | {"base_url": url}


def _api_of(url: str, provider: str | None) -> Api:
    if not provider:
        known = {PROVIDERS["openai"]: "openai"}
        provider = "ollama" if urlsplit(url).netloc.endswith(_OLLAMA_PORT) else known.get(url, "")
    return _OWN_APIS.get(provider.lower(), "chat")
