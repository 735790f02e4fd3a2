"""Times `amrjax serve` with 20 clients on loopback, beside one bulk call with the same sentences.

    python benchmarks/service.py SENTENCES.txt

Each client sends one sentence at a time. The first round compiles, and is not timed.
"""

import argparse
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil
import uvicorn

import amrjax
from amrjax.service.app import make_app
from amrjax.service.models import Models
from amrjax.storage.catalogue import GENERATOR, PARSER

_CLIENTS = 20


def main() -> None:
    """Prints each round's speeds, its answers that equal the bulk call's, and the memory."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    lines, model = options.sentences.read_text("utf-8").splitlines(), amrjax.load(PARSER)
    app = make_app(Models(PARSER, GENERATOR), "127.0.0.1")
    server, listener = (
        uvicorn.Server(uvicorn.Config(app, log_level="warning")),
        socket.create_server(("127.0.0.1", 0)),
    )
    threading.Thread(target=server.run, args=([listener],), daemon=True).start()
    client = httpx.Client(
        base_url=f"http://127.0.0.1:{listener.getsockname()[1]}", timeout=None, trust_env=False
    )

    def ask(line: str) -> str:
        return client.post("/parse", json={"texts": [line]}).json()[0]["graph"]

    for number in range(options.rounds):
        started, bulk = time.perf_counter(), [x[0].text for x in model.nbest(lines, 1)]
        between = time.perf_counter()
        with ThreadPoolExecutor(_CLIENTS) as pool:
            same = sum(a == b for a, b in zip(pool.map(ask, lines), bulk, strict=True))
        rates = len(lines) / (between - started), len(lines) / (time.perf_counter() - between)
        memory = psutil.Process().memory_info().rss / 1e9
        speeds = "bulk {:.1f} and service {:.1f} a second, ".format(*rates) * bool(number)
        print(f"round {number}: {speeds}{same} of {len(lines)} equal, {memory:.2f} GB", flush=True)


if __name__ == "__main__":
    main()
