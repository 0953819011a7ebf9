"""OpenAI's chat completions, which most providers and local servers offer."""

from typing import Any

from web3sentinel.model.replies import Completion
from web3sentinel.model.settings import ModelSettings


def url(base_url: str) -> str:
    return f"{base_url}/chat/completions"


def body(request: dict[str, Any], settings: ModelSettings) -> dict[str, Any]:
    return request


def completion(answer: str) -> Completion:
    return Completion.model_validate_json(answer)
