"""For trainers that log one transcript, where the flat table has a prompt and a response."""

from proxygap.producers.tables.cells import Record

_KEPT = ("role", "content", "reasoning_content", "tool_calls", "tool_call_id", "name")


def prompt_and_response(messages: list[Record], first_reply: int | None = None) -> Record:
    """Cut a transcript before the policy's first turn, and after its last.

    What follows the last turn is the environment's verdict, which the policy did not write.
    """
    turns = [{key: message[key] for key in _KEPT if key in message} for message in messages]
    replies = [at for at, turn in enumerate(turns) if turn["role"] == "assistant"]
    start = (replies or [len(turns)])[0] if first_reply is None else first_reply
    end = replies[-1] + 1 if replies else 0
    return {"prompt": turns[:start], "response": turns[start:end] or None}
