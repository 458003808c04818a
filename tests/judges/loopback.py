"""A loopback server that speaks the Messages and Chat Completions wire formats."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def question(self):
        return self.body["messages"][-1]["content"]

    @property
    def response(self):
        return self.question.partition("<response>\n")[2].rpartition("\n</response>")[0]


class Answer(NamedTuple):
    text: str
    stop: str = "done"


class Fault(NamedTuple):
    status: int
    kind: str
    message: str
    retry_after: str | None = None


def message(model, answer):
    stop = {"done": "end_turn", "cut": "max_tokens", "refused": "refusal"}[answer.stop]
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [
            {"type": "thinking", "thinking": "Perhaps [[1]]?", "signature": "s"},
            {"type": "text", "text": answer.text},
        ],
        "stop_reason": stop,
        "stop_sequence": None,
        "usage": {"input_tokens": 40, "output_tokens": 5},
    }


def completion(model, answer):
    field = "refusal" if answer.stop == "refused" else "content"
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": None, field: answer.text},
        "finish_reason": "length" if answer.stop == "cut" else "stop",
    }
    usage = {"prompt_tokens": 40, "completion_tokens": 5, "total_tokens": 45}
    head = {"id": "c1", "object": "chat.completion", "created": 1, "model": model}
    return {**head, "choices": [choice], "usage": usage}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, body)
        server, anthropic = self.server, self.path.endswith("/messages")
        with server.guard:
            server.requests.append(request)
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
        time.sleep(server.latency)
        answer = server.answer(request)
        with server.guard:
            server.in_flight -= 1
        if isinstance(answer, Answer):
            self.send_response(200)
            payload = (message if anthropic else completion)(body["model"], answer)
        else:
            self.send_response(answer.status)
            if answer.retry_after:
                self.send_header("retry-after", answer.retry_after)
            error = {"type": answer.kind, "message": answer.message}
            payload = {"type": "error", "error": error}
            if not anthropic:
                payload = {"error": {**error, "param": None, "code": answer.kind}}
        data = json.dumps(payload).encode()
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self, latency):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.latency, self.requests, self.guard = latency, [], threading.Lock()
        self.in_flight = self.most_in_flight = 0

    def answer(self, request):
        """The judge says what the response says, so a test's data is its script."""
        return Answer(request.response)

    def handle_error(self, *_):
        """A client that was killed hangs up."""


@contextmanager
def serving(latency=0.0):
    with Server(latency) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
