"""How each real client is started against a mock model, and how its model calls one of our tools."""

import json
import os
import queue
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from tests.real_clients.mock_model import AnthropicMessages, GeminiContent, MockModel, OpenAiChat, OpenAiResponses

PROGRAMS = Path(__file__).with_name("node_modules") / ".bin"
_TURN_SECONDS = 120


class RunningClient:
    """It runs while the block does. `request` is always the last thing that its model was sent."""

    def __init__(self, environment, folder):
        self._model, self._ids = MockModel(self.api), count()
        self._output = tempfile.TemporaryFile("w+")  # noqa: SIM115
        program, *words = self.command_line(self._model.url)
        self._process = subprocess.Popen(
            [PROGRAMS / program, *words],
            cwd=folder,
            env=environment | {"PWD": str(folder)} | self.variables(self._model.url),
            stdin=subprocess.DEVNULL,
            stdout=self._output,
            stderr=self._output,
            start_new_session=True,
        )

    def __enter__(self):
        self._wait_for_request()
        return self

    def __exit__(self, failure, *_):
        try:
            if not failure:
                self._model.replies.put(self.api.say("Done."))
                assert self._process.wait(_TURN_SECONDS) == 0, self._printed()
        finally:
            self._stop()

    def call(self, server, tool, arguments):
        """What the model is given in return."""
        return self._take_turn(self.name_of(server, tool), arguments)

    def offers(self, server, tool):
        return self.name_of(server, tool) in json.dumps(self.request)

    def wait_for_servers(self):
        """Most clients have done so before their first request."""

    def _take_turn(self, name, arguments):
        self._model.replies.put(self.api.call(f"call_{next(self._ids)}", name, arguments))
        self._wait_for_request()
        return self.api.result(self.request)

    def _wait_for_request(self):
        deadline = time.monotonic() + _TURN_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(queue.Empty):
                self.request = self._model.requests.get(timeout=0.1)
                return
        self._stop()
        raise AssertionError(f"The client asked its model nothing more. It printed:\n{self._printed()}")

    def _printed(self):
        self._output.seek(0)
        return self._output.read()[-3000:]

    def _stop(self):
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._model.close()


class ClaudeCode(RunningClient):
    id, api = "claude-code", AnthropicMessages()

    def command_line(self, url):
        return ["claude", "-p", "Hello", "--allowedTools", "mcp__muniment", "mcp__muniment-code"]

    def variables(self, url):
        return {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}

    def name_of(self, server, tool):
        return f"mcp__{server}__{tool}"

    def wait_for_servers(self):
        """It begins without a slow server, and tells its model to search for the tools, which waits for them."""
        for _ in range(5):
            if not self.offers("muniment", "aingle_ground"):
                assert "still connecting" in json.dumps(self.request)
                self._take_turn("ToolSearch", {"query": "muniment"})

    def call(self, server, tool, arguments):
        """At first the model has only a tool's name, and must ask for the rest."""
        self._take_turn("ToolSearch", {"query": f"select:{self.name_of(server, tool)}"})
        return super().call(server, tool, arguments)


class CodexWithOtherModel(RunningClient):
    """A model that is not in Codex's catalogue calls tools directly, and gets shorter answers."""

    id, api = "codex", OpenAiResponses()
    model_options = "--model", "mock"

    def command_line(self, url):
        provider = f"model_providers.mock={{name='mock',base_url='{url}/v1',wire_api='responses'}}"
        return ["codex", "exec", *self.model_options, "-c", "model_provider=mock", "-c", provider, "Hello"]

    def variables(self, url):
        return {}

    def name_of(self, server, tool):
        return f"mcp__{server.replace('-', '_')}.{tool}"

    def offers(self, server, tool):
        namespaces = [each for each in self.request["tools"] if each["type"] == "namespace"]
        names = [f"{namespace['name']}.{each['name']}" for namespace in namespaces for each in namespace["tools"]]
        return self.name_of(server, tool) in names


class Codex(CodexWithOtherModel):
    """Its own model writes a script that calls the tools, and is given what the script prints."""

    model_options = ()

    def name_of(self, server, tool):
        return super().name_of(server, tool).replace(".", "__")

    def offers(self, server, tool):
        return "function" in self._take_turn("exec", f"text(typeof tools.{self.name_of(server, tool)})")

    def call(self, server, tool, arguments):
        return self._take_turn("exec", f"text(await tools.{self.name_of(server, tool)}({json.dumps(arguments)}))")


class Gemini(RunningClient):
    id, api = "gemini", GeminiContent()

    def command_line(self, url):
        return ["gemini", "--model", "gemini-2.5-pro", "--yolo", "--prompt", "Hello"]

    def variables(self, url):
        return {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "none"}

    def name_of(self, server, tool):
        return f"mcp_{server}_{tool}"


class OpenCode(RunningClient):
    id, api = "opencode", OpenAiChat()

    def command_line(self, url):
        return ["opencode", "run", "--model", "mock/mock", "Hello"]

    def variables(self, url):
        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1"}, "models": {"mock": {}}}
        return {"OPENCODE_CONFIG_CONTENT": json.dumps({"provider": {"mock": provider}})}

    def name_of(self, server, tool):
        return f"{server}_{tool}"
