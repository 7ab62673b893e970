"""Time an asking tool over HTTP, against a running `muniment up`.

python -m benchmarks.retrieval.latency PORT TOKEN_FILE TOOL QUESTIONS.jsonl
"""

import argparse
import json
import time
from http.client import HTTPConnection
from pathlib import Path
from statistics import fmean, median, quantiles

ENDPOINTS = {"aingle_ground": "/mcp", "code_ask": "/mcp-code", "code_explore": "/mcp-code"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("port", type=int)
    parser.add_argument("token_file", type=Path)
    parser.add_argument("tool", choices=ENDPOINTS)
    parser.add_argument("questions", type=Path)
    options = parser.parse_args()
    connection = HTTPConnection("127.0.0.1", options.port)
    headers = {
        "Authorization": f"Bearer {options.token_file.read_text().strip()}",
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
    }
    milliseconds, sizes = [], []
    for line in options.questions.read_text(encoding="utf-8").splitlines():
        call = {"name": options.tool, "arguments": {"question": json.loads(line)["question"]}}
        request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
        started = time.perf_counter()
        connection.request("POST", ENDPOINTS[options.tool], request, headers)
        result = json.load(connection.getresponse())["result"]
        milliseconds.append((time.perf_counter() - started) * 1000)
        if result.get("isError"):
            raise SystemExit(result["content"][0]["text"])
        sizes.append(len(result["content"][0]["text"].encode()))
    print(f"median {median(milliseconds):.1f} ms, 9 in 10 within {quantiles(milliseconds, n=10)[-1]:.1f} ms,", end=" ")
    print(f"{fmean(sizes):,.0f} bytes in the mean")


if __name__ == "__main__":
    main()
