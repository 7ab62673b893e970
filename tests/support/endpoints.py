"""An embedding endpoint that remembers what it was sent."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from zlib import crc32

import numpy as np


class Endpoint(BaseHTTPRequestHandler):
    """Speaks OpenAI's protocol, with a bag of words for a model."""

    def do_POST(self):
        texts = list(
            map(self.server.reads_as, json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"])
        )
        self.server.texts += texts
        self.server.keys.add(self.headers["Authorization"])
        data = [
            {"index": index, "embedding": bag_of_words(text, self.server.weights)} for index, text in enumerate(texts)
        ]
        is_refused = self.server.is_broken or any(map(self.server.refuses, texts))
        self.send_response(500 if self.server.is_broken else 400 if is_refused else 200)
        with suppress(ConnectionError):  # Some tests kill the caller.
            self.end_headers()
            self.wfile.write(json.dumps({"error": "no room"} if is_refused else {"data": data[::-1]}).encode())

    def log_message(self, *_):
        pass


def bag_of_words(text, weights=0):
    # The board's ids end in random digits, which would make the order of passages random too.
    words = re.sub(r'-[0-9a-f]{6}"', "", text.lower()).replace("sofa", "couch").split()
    return sum(np.random.default_rng(crc32(word.encode(), weights)).normal(size=48) for word in words).tolist()


@contextmanager
def embedding_endpoint():
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.texts, server.keys, server.is_broken = [], set(), False
        server.refuses, server.reads_as, server.weights = lambda text: False, str, 0
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def settings_for(server):
    address = f"http://127.0.0.1:{server.server_port}/v1"
    return {"embed_endpoint": address, "embed_model": "bag", "rerank_model": "none"}
