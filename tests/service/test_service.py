"""The service on loopback, with models that know the test corpus by heart."""

import json
import re
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import uvicorn
from playwright.sync_api import expect

from amrjax.pipelines.parser import Parser
from amrjax.service import app
from amrjax.service.models import Models
from tests import corpus

MARKUP = "<img src=x onerror=alert(1)>"
PATIENCE = 600_000  # In milliseconds. A slow machine may take any time to compile.


@pytest.fixture(scope="module")
def client(stored_parser, generator):
    application = app.make_app(Models(str(stored_parser), str(generator)), "127.0.0.1")
    server = uvicorn.Server(uvicorn.Config(application, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with httpx.Client(base_url=address, timeout=None, trust_env=False) as client:
            yield client
        server.should_exit = True
        thread.join()


def without_scores(objects):
    return [{k: v for k, v in x.items() if k != "score"} for x in objects]


def test_each_endpoint_answers_as_its_command_does(client, run, stored_parser, generator):
    texts, models = corpus.ENGLISH[:2], ("--model", generator, "--parser", stored_parser)
    for name, body, flags in [
        ("parse", {"texts": texts, "split": True}, ("--model", stored_parser, "--split")),
        ("generate", {"graphs": corpus.GRAPHS[:2]}, ("--model", generator)),
        ("rewrite", {"texts": texts, "edit": "negate"}, (*models, "--edit=negate")),
    ]:
        out = run(name, *flags, "--format=jsonl", stdin=corpus.lines(next(iter(body.values())))).out
        assert client.post(f"/{name}", json=body).json() == [*map(json.loads, out.splitlines())]
    assert client.get("/health").json() == {"status": "ready", "waiting": 0}


def test_one_bad_input_does_not_fail_the_others(client):
    graphs = ["(a / b", "(a / b) (c / d)", "\ud800", "(a / b\r :c d)", corpus.GRAPHS[4]]
    headers = {"Content-Type": "application/json"}
    *bad, good = client.post(
        "/generate", content=json.dumps({"graphs": graphs}), headers=headers
    ).json()
    assert [x["error"][:9] for x in bad] == ["graphs[0]", "graphs[1]", "graphs[2]", "graphs[3]"]
    assert (good["id"], good["text"]) == ("5", corpus.ENGLISH[4])


def test_waiting_requests_share_a_job_and_a_full_queue_refuses_more(client, monkeypatch):
    answer, jobs, has_begun, may_go = Parser.answer, [], threading.Event(), threading.Event()

    def held(self, examples):
        jobs.append(len(examples))
        has_begun.set()
        may_go.wait()
        return answer(self, examples)

    def parse(*texts):
        return client.post("/parse", json={"texts": texts})

    alone = [without_scores(parse(text).json()) for text in corpus.ENGLISH[:3]]
    monkeypatch.setattr(Parser, "answer", held)
    with ThreadPoolExecutor(16) as pool:
        futures = [pool.submit(parse, corpus.ENGLISH[0]), *[] * has_begun.wait()]
        futures += [pool.submit(parse, text) for text in corpus.ENGLISH[1:3]]
        futures += [pool.submit(parse, *[""] * 255) for _ in range(8)]
        while client.get("/health").json()["waiting"] < 3 + 8 * 255:
            assert not any(future.done() for future in futures)
        refused = parse(*[""] * 6)
        may_go.set()
    assert refused.status_code == 429 and jobs == [1, 1_024, 1_018]
    assert [without_scores(future.result().json()) for future in futures[:3]] == alone


@pytest.mark.parametrize(
    ("status", "request_"),
    [
        (413, {"json": {"texts": [""] * 257}}),
        (413, {"json": {"texts": ["a" * 1_000_001]}}),
        (413, {"content": [b" " * 600_000] * 2}),
        (422, {"json": {"texts": "It rains."}}),
        (422, {"json": {"texts": [], "bean": 2}}),
        (422, {"json": {"texts": [], "beam": 1, "nbest": 2}}),
        (403, {"json": {"texts": []}, "headers": {"Host": "example.org"}}),
        (403, {"json": {"texts": []}, "headers": {"Origin": "http://example.org"}}),
        (403, {"json": {"texts": []}, "headers": {"Origin": "http://127.0.0.1:1"}}),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(client, status, request_):
    response = client.post("/parse", **request_)
    assert response.status_code == status and response.json()["detail"]


def test_the_page_does_each_of_its_jobs(client, browser):
    page, events, address = (
        browser.new_page(viewport={"width": 360, "height": 700}),
        [],
        str(client.base_url),
    )
    page.set_default_timeout(PATIENCE)
    expect.set_options(timeout=PATIENCE)
    page.on("request", lambda x: x.url.startswith((address, "data:", "blob:")) or events.append(x))
    page.on("pageerror", events.append)
    page.goto(address)
    page.fill("#text", corpus.ENGLISH[0])
    page.click("#parse button")
    page.hover(".node[data-variables=b]")
    assert page.locator("span.lit").all_inner_texts() == ["boy"]

    page.press(".node[data-variables=w]", "Enter")
    expect(page.locator("#sentence .result")).to_be_visible()
    assert "want-01\n    :polarity -" in page.input_value("#graph")
    page.select_option("#node-edit", "past")
    page.click(".node[data-variables=w]")
    expect(page.locator("#graph")).to_have_value(re.compile("::grammar w=past\n.*\n *:polarity -"))
    page.fill("#graph", "(r / rain-01\n :ARG0 : x)")
    page.click("text=Generate")
    expect(page.locator("#edit .error")).to_contain_text("Line ")
    page.fill("#graph", corpus.GRAPHS[4])
    page.click("text=Generate")
    expect(page.locator("#sentence .result")).to_have_text(corpus.ENGLISH[4])
    for button, start in [("#download-svg", "<svg"), ("#download-penman", "(r / rain-01")]:
        with page.expect_download() as download:
            page.click(button)
        assert download.value.path().read_text("utf-8").startswith(start)

    page.fill("#first", corpus.ENGLISH[0])
    page.fill("#second", corpus.ENGLISH[4])
    page.press("#second", "Enter")
    expect(page.locator("#differences")).to_contain_text("concept: only the first has")
    page.fill("#text", f"{corpus.ENGLISH[4]} {MARKUP} 37")
    page.click("#parse button")
    expect(page.locator("figcaption")).to_contain_text(MARKUP)
    assert page.locator("#figure .warning").count() and not page.locator("img").count()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.goto(f"{address}/docs")
    expect(page.locator(".opblock")).to_have_count(4)
    assert not events
