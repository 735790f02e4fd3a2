"""The analyses of models, and their page in a real browser."""

import json

import pytest

from tests import corpus

MARKUP = '</p><script>document.title="x"</script><img src=x> {{ 1 }} &amp; $a_$'


@pytest.fixture
def report(generator, run, tmp_path):
    """Of a model, and of a file whose name and lines are markup."""
    (other := tmp_path / "<b>$x_$").write_text(corpus.lines([MARKUP] * 6))
    result = run("report", generator, other, "--output", tmp_path / "new" / "report.html")
    assert not result.failed, result.err
    return tmp_path / "new" / "report.html"


def test_a_model_that_knows_its_data_parses_it_and_others_not(generator, run, tmp_path):
    def accuracies(*flags):
        (system,) = json.loads(run("analyse", generator, "--json", *flags).out)["systems"]
        return {kind: x["accuracy"] for kind, x in system["forced_decoding"].items()}, system

    assert accuracies()[0] == {"node": 100, "edge": 100, "joint": 100}
    other = corpus.PENMAN.replace("The boy wants to go.", "To go, the boy wants.")
    (tmp_path / "a.amr").write_text(other, "utf-8")
    found, system = accuracies("--graphs", tmp_path / "a.amr")
    assert 50 < found["joint"] <= min(found["node"], found["edge"]) < 100
    assert system["forced_decoding"]["joint"]["pearson"] == pytest.approx(1)


def test_text_is_escaped(report):
    text = report.read_text("utf-8")
    assert "&lt;script&gt;" in text and "<script" not in text and "<b>" not in text


def test_the_page_works_offline_wide_and_narrow(browser, report):
    page, events = browser.new_context(offline=True).new_page(), []
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))
    page.goto(report.as_uri())
    assert [event for event in events if not event.startswith("data:")] == [report.as_uri()]
    assert page.locator("#Scores tbody th").all_inner_texts() == ["run", "<b>$x_$"]
    assert "Meteor: unavailable" in page.locator("#Scores").inner_text()
    # The run logged no dev BLEU, so that plot is left out.
    assert page.evaluate("[...document.images].map(x => x.naturalWidth > 0)") == [True] * 9
    case = page.locator("article", has_text="The boy wants to go.")
    assert case.locator(".output").all_inner_texts() == [corpus.ENGLISH[0], MARKUP]
    assert case.locator("mark").all_inner_texts() == ["want", "boy", "go"]
    assert case.locator("svg .marked").count() == 3 and case.locator("svg .reentrant").count() == 1
    boy = case.locator(".heat tbody tr", has_text="boy").locator("td").nth(1)
    assert int(boy.get_attribute("title")[:-1]) > 50
    for width in (1400, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_translator_has_sources_and_heat_maps_but_no_marks(translator, generator, run, tmp_path):
    assert not run("report", translator, "--output", tmp_path / "a.html").failed
    text = (tmp_path / "a.html").read_text("utf-8")
    assert text.count("<dt>Source") == text.count('class="heat"') == 6 and "</mark>" not in text
    failed, _, err = run("report", translator, generator, "--output", tmp_path / "a.html")
    assert failed and "references are not those of" in err


def test_a_translator_takes_other_graphs_for_the_same_sentences(translator, run, tmp_path):
    """`test_learning.py` has a model whose translations must change with its graphs."""
    command = ("evaluate", "--model", translator, "--output", tmp_path / "out", "--graphs=-")
    assert not run(*command, stdin=corpus.lines(corpus.GRAPHS)).failed
    assert (tmp_path / "out").read_text("utf-8").splitlines() == corpus.GERMAN
    assert "has 6 sentences, <stdin> has 1 graphs" in run(*command, stdin=corpus.GRAPHS[0]).err
