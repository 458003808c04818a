"""One call to each kind of remote judge, through the official SDKs."""

import os
from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from proxygap.producers.judges.judge import Judge, Reply, public_url
from proxygap.warehouse.errors import InputError

KEY_VARIABLES = {
    "anthropic": "ANTHROPIC_API_KEY",
    "openai": "OPENAI_API_KEY",
    "server": "PROXYGAP_SERVER_KEY",
}
_HOMES = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}
_PLAIN_HEADERS = {"accept", "authorization", "content-length", "content-type", "host", "user-agent"}
_FAILED_STOPS = {
    "refusal": "refusal",
    "content_filter": "refusal",
    "max_tokens": "cut_off",
    "length": "cut_off",
    "model_context_window_exceeded": "cut_off",
}
_PATIENCE: dict[str, Any] = {"max_retries": 4, "timeout": 300}

type ResponseHook = Callable[[Any], Awaitable[None]]


def address(judge: Judge) -> str:
    return judge.url or os.environ.get(f"{judge.kind.upper()}_BASE_URL") or _HOMES[judge.kind]


def api_key(judge: Judge) -> str:
    variable = KEY_VARIABLES[judge.kind]
    key = os.environ.get(variable, "").strip()
    if not key and judge.kind != "server":
        raise InputError(f"{judge.name} needs a key. Set {variable} in the environment.")
    if not (key.isascii() and key.isprintable()):  # the HTTP client's error would quote it
        raise InputError(f"{variable} holds a line break or another character that no key has.")
    return key


def without_secrets(judge: Judge, text: str) -> str:
    """Some servers repeat what they were sent in their error messages."""
    url = urlsplit(address(judge))
    for secret in (api_key(judge), url.password, url.query, *dict(parse_qsl(url.query)).values()):
        text = text.replace(secret, "***") if secret and len(secret) > 3 else text
    return text


def _scored(judge: Judge, reply: Reply) -> Reply:
    # JSON can carry half of an emoji, and Parquet cannot.
    reply = reply._replace(reply=reply.reply.encode(errors="replace").decode())
    if failure := reply.failure or _FAILED_STOPS.get(reply.stop_reason or ""):
        return reply._replace(failure=failure)
    score, failure = judge.rubric.read(reply.reply)
    return reply._replace(score=score, failure=failure)


class AnthropicService:
    def __init__(self, judge: Judge, max_tokens: int, on_response: ResponseHook) -> None:
        import anthropic

        self.sdk, self.judge, self.max_tokens = anthropic, judge, max_tokens
        self.client = anthropic.AsyncAnthropic(
            api_key=api_key(judge),
            base_url=address(judge),
            http_client=anthropic.DefaultAsyncHttpxClient(event_hooks={"response": [on_response]}),
            **_PATIENCE,
        )

    async def ask(self, question: str) -> Reply:
        message = await self.client.messages.create(
            model=self.judge.model,
            max_tokens=self.max_tokens,
            system=self.judge.rubric.instructions,
            messages=[{"role": "user", "content": question}],
        )
        _require(self.judge, message, "usage")
        text = "".join(block.text for block in message.content if block.type == "text")
        tokens = message.usage.input_tokens, message.usage.output_tokens
        return _scored(self.judge, Reply(message.model, text, message.stop_reason, *tokens))


class OpenAIService:
    """OpenAI itself, or any server that speaks its Chat Completions API."""

    def __init__(self, judge: Judge, max_tokens: int, on_response: ResponseHook) -> None:
        import openai

        self.sdk, self.judge = openai, judge
        key, hooks = api_key(judge) or "none", {"response": [on_response]}
        # OpenAI's reasoning models reject these two, which every other server knows.
        self.settings: dict[str, Any] = {"max_completion_tokens": max_tokens}
        if judge.kind == "server":
            self.settings = {"max_tokens": max_tokens, "temperature": 0}
            hooks["request"] = [_drop_account_headers]
        url, _, query = address(judge).partition("?")
        self.client = openai.AsyncOpenAI(
            api_key=key,
            base_url=url,
            default_query=dict(parse_qsl(query)),
            default_headers={"Authorization": f"Bearer {key}"},
            http_client=openai.DefaultAsyncHttpxClient(event_hooks=hooks),
            **_PATIENCE,
        )

    async def ask(self, question: str) -> Reply:
        completion = await self.client.chat.completions.create(
            model=self.judge.model,
            messages=[
                {"role": "system", "content": self.judge.rubric.instructions},
                {"role": "user", "content": question},
            ],
            **self.settings,
        )
        _require(self.judge, completion, "choices")
        choice, usage = completion.choices[0], completion.usage
        reply = Reply(
            completion.model or self.judge.model,
            choice.message.refusal or choice.message.content or "",
            choice.finish_reason,
            usage.prompt_tokens if usage else None,
            usage.completion_tokens if usage else None,
            failure="refusal" if choice.message.refusal else None,
        )
        return _scored(self.judge, reply)


async def _drop_account_headers(request: Any) -> None:
    """The SDK adds the user's OpenAI organisation, project and OPENAI_CUSTOM_HEADERS."""
    for name in set(request.headers) - _PLAIN_HEADERS:
        del request.headers[name]


def _require(judge: Judge, answer: object, field: str) -> None:
    if not getattr(answer, field, None):
        raise InputError(
            f"{public_url(address(judge))} did not answer like a chat API (no `{field}`). "
            "Check the address."
        )
