"""A stand-in for a provider's API, whose model is the test: each request waits until the test says what comes next."""

import json
import queue
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockModel(ThreadingHTTPServer):
    """`api` is one of the classes below."""

    def __init__(self, api):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.api, self.url = api, f"http://127.0.0.1:{self.server_port}"
        self.requests, self.replies = queue.Queue(), queue.Queue()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        api, request = self.server.api, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.path.partition("?")[0].endswith(api.path):
            return self.send_error(404)
        if api.is_turn(request):
            self.server.requests.put(request)
            events = self.server.replies.get()
        else:  # Clients also ask for titles and summaries.
            events = api.say("Done.")
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        with suppress(ConnectionError):
            self.end_headers()
            for event in events:
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        return None

    def log_message(self, *_):
        pass


def _text_of(content):
    """Most APIs take either a string or a list of blocks."""
    return content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)


class Api:
    """Each API says how to stream a text (`say`) and a tool call (`call`), and where a request has the last result."""

    def is_turn(self, request):
        return bool(request.get("tools"))


class AnthropicMessages(Api):
    path = "/v1/messages"

    def say(self, text):
        return self._message({"type": "text", "text": ""}, {"type": "text_delta", "text": text}, "end_turn")

    def call(self, id, name, arguments):
        block = {"type": "tool_use", "id": id, "name": name, "input": {}}
        return self._message(block, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}, "tool_use")

    def result(self, request):
        blocks = [
            block for each in request["messages"] if isinstance(each["content"], list) for block in each["content"]
        ]
        return _text_of([block for block in blocks if block["type"] == "tool_result"][-1]["content"])

    def _message(self, block, delta, stop_reason):
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{block.get('id')}", "role": "assistant", "model": "mock", "content": [], "usage": usage}
        return [
            {"type": "message_start", "message": message | {"type": "message"}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
            {"type": "message_stop"},
        ]


class OpenAiResponses(Api):
    path = "/v1/responses"

    def is_turn(self, request):
        return True

    def say(self, text):
        return self._response(type="message", role="assistant", content=[{"type": "output_text", "text": text}])

    def call(self, id, name, arguments):
        """A name may have a namespace before a dot. A tool that takes plain text is given a string."""
        namespace, _, name = name.rpartition(".")
        item = {"call_id": id, "name": name, "namespace": namespace or None}
        if isinstance(arguments, str):
            return self._response(type="custom_tool_call", input=arguments, **item)
        return self._response(type="function_call", arguments=json.dumps(arguments), **item)

    def result(self, request):
        return _text_of([item for item in request["input"] if "output" in item][-1]["output"])

    def _response(self, **item):
        return [
            {"type": "response.created", "response": {"id": "response"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "response"}},
        ]


class OpenAiChat(Api):
    path = "/v1/chat/completions"

    def say(self, text):
        return self._completion({"content": text}, "stop")

    def call(self, id, name, arguments):
        call = {
            "index": 0,
            "id": id,
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }
        return self._completion({"tool_calls": [call]}, "tool_calls")

    def result(self, request):
        return _text_of([message for message in request["messages"] if message["role"] == "tool"][-1]["content"])

    def _completion(self, delta, finish_reason):
        return [{"choices": [{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": finish_reason}]}]


class GeminiContent(Api):
    path = ":streamGenerateContent"

    def say(self, text):
        return self._content({"text": text})

    def call(self, id, name, arguments):
        return self._content({"functionCall": {"id": id, "name": name, "args": arguments}})

    def result(self, request):
        parts = [part for content in request["contents"] for part in content["parts"] if "functionResponse" in part]
        return "\n".join(map(str, parts[-1]["functionResponse"]["response"].values()))

    def _content(self, part):
        return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]
