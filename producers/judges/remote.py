"""Many calls to a remote judge at once, as fast as its rate limit allows."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

import anyio
from anyio.from_thread import start_blocking_portal

from proxygap.producers.judges import services
from proxygap.producers.judges.judge import Dialogue, Judge, Reply, public_url
from proxygap.producers.judges.rubric import fenced
from proxygap.warehouse.errors import InputError, ProxygapError

# Seconds to pause each time that the SDK's own retries end in yet another rate limit.
RATE_LIMIT_PAUSES = (1, 2, 5, 10, 20, 40, 60, 60, 60, 60)
GRACE_SECONDS = 3

_NO_CREDIT = re.compile(r"insufficient_quota|credit.balance|spend.limit|billing_error", re.I)
# Errors that concern one text. Any other would hit every call, so it stops the job.
_REJECTIONS = {
    "too_long": re.compile(r"context.(length|window|size)|too.long|request_too_large", re.I),
    "refusal": re.compile(r"content.(filter|policy|management)|invalid_prompt", re.I),
}
_ADVICE = {
    401: "rejected the key. Check {variable}",
    403: "does not let the key in {variable} do this",
    404: "does not know the model {model!r} at this address. Check both",
}


class RemoteJudge:
    """Sends one call, then many; halves the number in flight on a rate limit, and regrows it."""

    def __init__(self, judge: Judge, concurrency: int, max_tokens: int) -> None:
        self.judge, self.concurrency, self.max_tokens = judge, concurrency, max_tokens
        self.instructions = judge.rubric.instructions
        self._window = float(concurrency)
        self._has_answered = False

    def ask(self, dialogues: Sequence[Dialogue]) -> Iterator[tuple[int, Reply]]:
        """Each dialogue's position and reply, as the replies arrive."""
        anthropic = self.judge.kind == "anthropic"
        kind = services.AnthropicService if anthropic else services.OpenAIService
        service = kind(self.judge, self.max_tokens, self._on_response)
        flying: dict[Future[Reply], int] = {}
        # An event loop in its own thread also works where one already runs, as in a notebook.
        with (
            start_blocking_portal() as portal,
            portal.wrap_async_context_manager(service.client),
        ):
            for index, dialogue in enumerate(dialogues):
                while len(flying) >= (int(self._window) if self._has_answered else 1):
                    yield from self._landed(flying)
                flying[portal.start_task_soon(self._call, service, dialogue)] = index
            while flying:
                yield from self._landed(flying)

    def _landed(self, flying: dict[Future[Reply], int]) -> Iterator[tuple[int, Reply]]:
        done, _ = wait(flying, return_when=FIRST_COMPLETED)
        error = next(filter(None, (call.exception() for call in done)), None)
        if error:  # The other calls are paid for, so their replies are worth a short wait.
            done, _ = wait(flying, GRACE_SECONDS)
        yield from ((flying.pop(call), call.result()) for call in done if not call.exception())
        if error:
            raise error

    async def _call(self, service: Any, dialogue: Dialogue) -> Reply:
        pauses = iter(RATE_LIMIT_PAUSES)
        while True:
            try:
                return await service.ask(fenced(*dialogue))
            except service.sdk.APIStatusError as error:
                status = error.status_code
                detail = services.without_secrets(self.judge, error.response.text)[:500]
                if status in (429, 529) and not _NO_CREDIT.search(detail):
                    if pause := next(pauses, None):
                        await anyio.sleep(pause)
                        continue
                elif failure := _rejection(status, detail):
                    return Reply(self.judge.model, detail, f"http_{status}", failure=failure)
                raise self._stop(status, detail) from None
            except service.sdk.APIError as error:
                cause = services.without_secrets(self.judge, f"{error} {error.__cause__ or ''}")
                raise ProxygapError(f"No answer from {self._host}: {cause.strip()}") from None

    async def _on_response(self, response: Any) -> None:
        if response.is_success:
            self._has_answered = True
            self._window = min(self._window + 4 / self._window, self.concurrency)
        elif response.status_code in (429, 529):
            self._window = max(self._window / 2, 1)
            await response.aread()
            if _NO_CREDIT.search(response.text):  # the SDKs would wait for it to pass
                response.headers["x-should-retry"] = "false"

    @property
    def _host(self) -> str:
        return public_url(services.address(self.judge))

    def _stop(self, status: int, detail: str) -> ProxygapError:
        if status == 402 or _NO_CREDIT.search(detail):
            return ProxygapError(f"The quota at {self._host} is spent (HTTP {status}: {detail}).")
        advice = _ADVICE.get(status, "did not take the call").format(
            variable=services.KEY_VARIABLES[self.judge.kind], model=self.judge.model
        )
        kind = InputError if status in _ADVICE else ProxygapError
        return kind(f"{self._host} {advice} (HTTP {status}: {detail}).")


def _rejection(status: int, detail: str) -> str | None:
    if status == 413:
        return "too_long"
    reasons = (reason for reason, pattern in _REJECTIONS.items() if pattern.search(detail))
    return next(reasons, None) if status in (400, 422) else None
