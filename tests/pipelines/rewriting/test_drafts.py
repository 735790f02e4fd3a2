"""The drafts that guide rewriting. `_` is a gap, and `?` follows a loose word."""

import contextlib
import random

import penman
import pytest

import amrjax
from amrjax.english import wording
from amrjax.english.aligner import Aligner
from amrjax.english.omissions import match_strings
from amrjax.english.tokens import words_of
from amrjax.formats.amr import read_graph
from amrjax.pipelines.rewriting.draft import GAP, Word, distance, draft_of, is_firm
from amrjax.pipelines.rewriting.edit_drafts import draft_for_edit
from amrjax.pipelines.rewriting.paraphrase_drafts import drafts_for_paraphrase
from amrjax.pipelines.rewriting.phrases import Phrases
from amrjax.pipelines.rewriting.synonyms import with_synonyms

SEES = "(s / see-01 :ARG0 (c / cat) :ARG1 (d / dog))"
HE_SEES = "(s / see-01 :ARG0 (h / he) :ARG1 (d / dog :mod (o / old)))"
RAINS = "(r / rain-01)"
DOES_NOT_SEE = "(s / see-01 :polarity - :ARG0 (c / cat) :ARG1 (d / dog))"
GIVES = "(g / give-01 :ARG0 (h / he) :ARG1 (d / dog) :ARG2 (c / cat))"
PICKS_UP = "(p / pick-up-04 :ARG0 (h / he) :ARG1 (d / dog))"
SAYS = f"(y / say-01 :ARG0 (h / he) :ARG1 {SEES})"


def source_and_phrases(sentence, text):
    graph, words = read_graph(text), words_of(sentence)
    phrases = Phrases(graph, words, match_strings(graph, words, Aligner()).node_words)
    return draft_of(sentence, phrases.starts_with_name), phrases


def shown(draft):
    words = (x for x in draft if x.text or x == GAP)
    return " ".join("_" if x == GAP else x.text + "?" * (x == x.loosened()) for x in words)


@pytest.mark.parametrize(
    ("edit", "sentence", "graph", "expected"),
    [
        ("negate", "The cats saw a dog.", SEES, "the cats did not see a dog ."),
        ("negate", "The cat sees dogs", SEES, "the cat does not see dogs"),
        ("negate", "Cats have been seeing dogs", SEES, "cats have not been seeing dogs"),
        ("negate", "Did the cat see it?", SEES, "did n't the cat see it ?"),
        ("negate", "Will cats see it?", SEES, "wo n't cats see it ?"),
        ("negate", "Can he see it?", f"(p / possible-01 :ARG1 {HE_SEES})", "can he not see it ?"),
        ("negate", "Shall Tom see it?", SEES, "shall? Tom? see? it? ??"),
        (
            "negate",
            "He cannot see it",
            f"(p / possible-01 :polarity - :ARG1 {HE_SEES})",
            "he can see it",
        ),
        (
            "swap",
            "Can you see me?",
            "(s / see-01 :ARG0 (y / you) :ARG1 (i / i))",
            "can I see you ?",
        ),
        ("negate", "Let's see dogs", SEES, "let 's not see dogs"),
        ("negate", "Nobody saw it", "(s / see-01 :ARG0 (n / nobody))", "somebody saw it"),
        ("negate", "The cat's friend saw it", SEES, "the cat 's friend did not see it"),
        ("negate", "The cat didn't see dogs", DOES_NOT_SEE, "the cat _ dogs"),
        ("negate", "The cat won't see dogs", DOES_NOT_SEE, "the cat will see dogs"),
        ("swap", "The cats saw a dog.", SEES, "a dog saw the cats ."),
        ("swap", "He is seeing my old dogs", HE_SEES, "my old dogs are? seeing him"),
        ("swap", "He picked up the dog", PICKS_UP, "the dog picked him up"),
        ("swap", "The cat sees two dogs", SEES, "two dogs see? the cat"),
        ("swap", "Cats have seen a dog", SEES, "a dog has? seen cats"),
        ("negate", "Cats saw some dogs too.", SEES, "cats did not see any dogs either ."),
        ("negate", "Cats will probably see dogs", SEES, "cats will probably not see dogs"),
        ("negate", "Put it down", "(p / put-01 :ARG1 (i / it))", "do not put it down"),
        ("negate", "Cats always see dogs", SEES, "cats do not always see dogs"),
        (
            "negate",
            "Cats have not seen dogs in years",
            DOES_NOT_SEE,
            "cats have seen dogs in recent years",
        ),
        (
            "negate",
            "Cats will not see dogs until noon",
            f"{DOES_NOT_SEE[:-1]} :time (u / until :op1 (n / noon)))",
            "cats will see dogs before noon",
        ),
        (
            "negate",
            "He need not run",
            "(n / need-01 :polarity - :ARG0 (h / he) :ARG1 (r / run-02))",
            "he _ to run",
        ),
        ("negate", "We ran out of it", "(o / out-06 :ARG1 (w / we))", "we did not run out of it"),
        ("negate", "It shrank", "(s / shrank-01 :ARG1 (i / it))", "it did not shrink"),
        ("negate", "If so, let's see dogs", SEES, "if so , let 's not see dogs"),
        ("negate", "He'd better see dogs", HE_SEES, "he 'd better not see dogs"),
        ("negate", "Cats keep seeing dogs", SEES, "cats? keep? seeing? dogs?"),
        ("negate", "Nobody saw dogs", DOES_NOT_SEE, "somebody saw dogs"),
        ("swap", "He saw the dog first", HE_SEES, "the dog saw him first"),
        ("swap", "He saw dogs that night", HE_SEES, "dogs saw him that night"),
        ("swap", "He saw the first dog", HE_SEES, "the first dog saw him"),
        ("swap", "He saw dogs and was sad", HE_SEES, "dogs saw him and he was sad"),
        ("swap", "He saw the dog blue", HE_SEES, "he? saw? the? dog? blue?"),
        ("negate", "Cats still see dogs", SEES, "cats do not still see dogs"),
        ("negate", "Did you two see it?", SEES, "did n't you two see it ?"),
        ("negate", "Do you please see it?", SEES, "do you please not see it ?"),
        ("negate", "Be careful", "(c / careful-01 :ARG0 (y / you))", "be? careful?"),
        ("negate", "It got badly soaked", "(s / soak-01)", "it? got? badly? soaked?"),
        ("drop_modifier", "He saw an old dog", HE_SEES, "he saw an? dog"),
        ("refocus", "Cats see dogs", SEES, "cats? see? dogs?"),
    ],
)
def test_a_draft_keeps_the_words_that_the_edit_leaves_alone(edit, sentence, graph, expected):
    edited = read_graph(penman.encode(getattr(amrjax.edits, edit)(penman.decode(graph))))
    assert shown(draft_for_edit(*source_and_phrases(sentence, graph), edited)) == expected


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [
        ("Cats rarely see dogs", "'rarely'"),
        ("Dogs ran, you see.", "a tag"),
        ("Somebody saw dogs", "after 'somebody'"),
        ("Cats mustn't see dogs", "double the negation"),
        ("What a dog you see!", "exclamations"),
        ("How did cats see dogs?", "'how'"),
    ],
)
def test_a_not_that_would_not_negate_the_sentence_is_refused(sentence, cause):
    with pytest.raises(amrjax.edits.NotApplicable, match=cause):
        draft_for_edit(*source_and_phrases(sentence, SEES), read_graph(DOES_NOT_SEE))


@pytest.mark.parametrize(
    ("sentence", "graph", "expected"),
    [
        ("The cat saw two dogs.", SEES, ["two dogs were _ by the cat ."]),
        ("He is seeing an old dog", HE_SEES, ["an old dog is being _ by him"]),
        ("Cats do not see the dog", DOES_NOT_SEE, ["the dog is not _ by cats"]),
        ("Cats have never seen the dog", DOES_NOT_SEE, ["the dog has never been _ by cats"]),
        ("Cats will see dogs", SEES, ["dogs will be _ by cats"]),
        ("He could have seen dogs", HE_SEES, []),
        ("Do cats see dogs?", SEES, []),
        ("Neither of the cats saw dogs", SEES, []),
        ("Cats see dogs and run", SEES, []),
        (
            "We left, although it rained.",
            RAINS,
            ["although it rained , we left .", "we left , even though it rained ."],
        ),
        ("It is wet, but warm.", RAINS, []),
        ("Cats saw dogs, but did not run", SEES, []),
        (
            "He saw 37 sheep",
            "(s / see-01 :ARG0 (h / he) :ARG1 (p / sheep :quant 37))",
            ["37 sheep were _ by him"],
        ),
        (
            "He picked up the dog",
            PICKS_UP,
            ["he picked the dog up", "the dog was picked up by him"],
        ),
        ("He gave the cat a dog", GIVES, ["he gave a dog to the cat"]),
        ("He gave a dog to the cat", GIVES, ["he gave the cat a dog"]),
        ("He said that the cat sees dogs", SAYS, ["the cat sees dogs , he said"]),
        ("He said the cat ran because it rained", RAINS, []),
        ("When the cat came, it rained.", RAINS, []),
        ("Cats saw their dog", SEES, []),
        ("Nobody said that the cat sees dogs", SAYS, ["no one said that the cat sees dogs"]),
        ("He'd seen the dog", HE_SEES, []),
        ("Every cat sees two dogs", SEES, []),
        ("He and I left", "(l / leave-11 :ARG0 (a / and :op1 (h / he) :op2 (i / i)))", []),
        ("I enjoyed last night", "(e / enjoy-01 :ARG0 (i / i) :time (n / night))", []),
        ("It rained, sadly.", RAINS, ["sadly ,? it rained ."]),
        (
            "Cats have not seen dogs in years",
            f"{DOES_NOT_SEE[:-1]} :time (y / year))",
            ["dogs have not been _ in years by cats"],
        ),
        ("It has not rained yet", RAINS, ["it has not yet rained"]),
        ("It rained two days ago", RAINS, ["two days ago , it rained"]),
        ("It rained almost two days ago", RAINS, ["it rained nearly two days ago"]),
        ("It rained later this week", RAINS, ["later this week , it rained"]),
        ("If the cat comes, feed it", RAINS, []),
        ("Wait a minute or so", "(o / or :op1 (m / minute) :op2 (s / so))", []),
        ("We chip in to run", "(c / chip-01 :ARG0 (w / we) :purpose (r / run-02))", []),
        ("Sadly, it rained.", RAINS, ["it rained , sadly ."]),
        ("It rained, so we left.", RAINS, ["because it rained , we left ."]),
        (
            "He said it will rain today",
            "(s / say-01 :ARG0 (h / he) :ARG1 (r / rain-01 :time (t / today)))",
            ["it will rain today , he said"],
        ),
        (
            "He wants to run today",
            "(w / want-01 :ARG0 (h / he) :ARG1 (r / run-02 :ARG0 h :time (t / today)))",
            ["today , he wants to run"],
        ),
        ("I have dogs", "(h / have-03 :ARG0 (i / i) :ARG1 (d / dog))", []),
        (
            "Ann left after dinner.",
            '(l / leave-11 :ARG0 (p / person :name (n / name :op1 "Ann"))'
            " :time (a / after :op1 (d / dinner)))",
            ["after dinner , Ann left ."],
        ),
        (
            "If you run, you win.",
            "(w / win-01 :ARG0 (y / you) :condition (r / run-02 :ARG0 y))",
            ["you win ,? if you run ."],
        ),
        (
            "Give me salt and pepper",
            "(g / give-01 :ARG1 (a / and :op1 (s / salt) :op2 (p / pepper)) :ARG2 (i / i))",
            ["give me pepper and salt"],
        ),
    ],
)
def test_a_paraphrase_has_a_draft_for_each_other_order(sentence, graph, expected):
    assert [*map(shown, drafts_for_paraphrase(*source_and_phrases(sentence, graph)))] == expected


@pytest.mark.parametrize(
    ("text", "edits"),
    [
        ("He doesn't see a cat.", 0),
        ("He does not go, cat", 0),
        ("He did not see a big cat", 2),
        ("He does not cat", 1),
    ],
)
def test_only_firm_words_count_towards_the_distance_from_a_draft(text, edits):
    draft = [*map(Word, ["he", "does", "not"]), GAP, Word("an").loosened(), Word("cat")]
    assert distance(draft, words_of(text)) == edits


@pytest.mark.parametrize(
    ("verb", "expected"), [("seen", True), ("sold", True), ("saw", False), ("goes", False)]
)
def test_a_passive_needs_a_participle(verb, expected):
    assert wording.may_be_participle(verb) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [("It didn't shrank", True), ("It did not shrink", False), ("It has not rained", False)],
)
def test_a_past_tense_after_do_not_is_an_error(sentence, expected):
    assert wording.has_past_after_do_not(words_of(sentence)) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("I met Ann who sang", True),
        ("When, I met Ann, who sang", True),
        ("We met Ann, who sang", False),
        ("I met Ann", False),
    ],
)
def test_a_clause_must_keep_its_comma_in_place(sentence, expected):
    source = words_of("I met Ann, who sang")
    assert wording.moves_a_comma(source, words_of(sentence)) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Almost everyone should go.", ["nearly everybody ought to go ."]),
        ("It is a huge sofa", ["it is an enormous couch"]),
        ("We read every day", ["we read each day"]),
        ("We read every other day", []),
        ("Should we go?", []),
        ("If it should rain, stay", []),
        ("I gave all I have to charity", []),
        ("There is a film of dust", []),
        ("We exhausted our savings", []),
        ("We like Maybe Baby", []),
        ("It is twice as long", []),
        ("The children's room", []),
        ("We can't find it", ["we are unable to find it"]),
        ("We can't wait", []),
        ("It was offered to us", []),
        ("He has started running", []),
        ("You haven't changed a bit", []),
    ],
)
def test_a_synonym_replaces_only_a_word_that_it_fits(sentence, expected):
    assert [*map(shown, with_synonyms(draft_of(sentence, False)))] == expected


def test_any_words_with_any_graph_give_drafts_without_an_error():
    rng = random.Random(0)
    words = """cat cats dog sees saw seeing he him I it not n't 's has is do to that said up gave
    picked and but so , ? if because in on this every week years today always need there""".split()
    graphs = [
        *(SEES, HE_SEES, DOES_NOT_SEE, GIVES, PICKS_UP, SAYS),
        f"(a / and :op1 {SEES} :op2 (w / week))",
        f"(x / cause-01 :ARG1 {DOES_NOT_SEE} :time (t / today) :purpose (g / give-01))",
    ]
    kinds = set()
    for _ in range(1_500):
        sentence, graph = " ".join(rng.choices(words, k=rng.randint(1, 7))), rng.choice(graphs)
        source, phrases = source_and_phrases(sentence, graph)
        drafts = {"paraphrase": [*drafts_for_paraphrase(source, phrases)]}
        for edit in (amrjax.edits.negate, amrjax.edits.swap):
            with contextlib.suppress(amrjax.edits.NotApplicable):
                edited = read_graph(penman.encode(edit(penman.decode(graph))))
                drafts[edit.__name__] = [draft_for_edit(source, phrases, edited)]
        kinds |= {kind for kind, own in drafts.items() if any(map(is_firm, own))}
    assert kinds == {"paraphrase", "negate", "swap"}
