"""Makes the draft in which some of a sentence's words have become their synonyms.

Nothing here tells a word's senses apart. So a synonym is listed only if it fits nearly any
sentence, or with the context in which it does.
"""

import functools
import re
from collections.abc import Iterator

from amrjax.english.tokens import words_of
from amrjax.english.word_lists import NUMBERS, TIMES
from amrjax.pipelines.rewriting.draft import Draft, Word

_INTERCHANGEABLE = """
    maybe = perhaps; someone = somebody; everyone = everybody; anyone = anybody; nobody = no one;
    although = even though; a lot of = lots of; each other = one another;
    by mistake = by accident; larger = bigger; largest = biggest; huge = enormous; sofa = couch;
    fridge = refrigerator; bicycle = bike; bicycles = bikes; photographs = photos;
    bought = purchased; scared of = afraid of; despite = in spite of; declined to = refused to;
    mostly = mainly; completely = totally; colleague = coworker; colleagues = coworkers"""
_ONE_WAY = """
    ought to = should; has to = needs to; several = a number of; slightly = a little;
    because of = due to; anymore = any longer; usually = normally; right away = immediately;
    right now = at the moment; across from = opposite; movie = film; movies = films;
    begin = start; begins = starts; began = started; entire = whole; expensive = costly;
    wonderful = lovely; taxi = cab; allowed to = permitted to; buys = purchases;
    cheaper = less expensive; cheap = inexpensive; decided to = chose to;
    tried to = attempted to; trying to = attempting to; let me know = tell me; repaired = fixed;
    repair the = fix the; finished the = completed the; apologised = said sorry;
    apologized = said sorry; mum = mother; is going up = is rising; are going up = are rising;
    delayed by = held up by; delicious = tasty; terrible = awful; make sure = be sure;
    not sure = not certain; so sorry = very sorry; barely = hardly; definitely = certainly;
    rarely = seldom; these days = nowadays; for ages = for a long time;
    quite a few = a good number of; supposed to = meant to; the rest of = the remainder of;
    mom = mother; plenty of = lots of; beautiful = lovely; gorgeous = beautiful; weird = strange;
    fantastic = wonderful; horrible = awful; nervous about = anxious about;
    worried about = concerned about; famous = well known; look after = take care of;
    looks after = takes care of; looked after = took care of; looking after = taking care of;
    looking for = searching for; found out that = discovered that; figure out = work out;
    figured out = worked out; ended up = wound up; planning to = intending to;
    were able to = managed to; was able to = managed to; complained about = grumbled about;
    right across = directly across; garbage = trash; rubbish bin = dustbin; parcel = package;
    parcels = packages; cupboard = cabinet; airplane = plane; elevator = lift;
    pharmacy = drugstore; cinema = movie theater; in a hurry = in a rush;
    for a while = for some time; for a minute = for a moment; at noon = at midday;
    until noon = until midday; by noon = by midday; afterwards = after that"""
_NUMBER = rf"(\d|[$£€]|({'|'.join(NUMBERS)})\b)"
_PERSON = "(mother|father|sister|brother|son|daughter|wife|husband|friend|neighbou?r|boss|teacher)"
_NO_IDIOM = r"(?! (be|have|wait|believe|stand|help|care|thank|agree|just|even|really|possibly)\b)"
_NEEDS_PERMISSION = (
    " (borrow|have|ask|use|come|take|see|pay|get|help|try|sit|leave|bring|order|call|speak)"
)
_PLURAL_SUBJECT = "(^|(, |and |but |so |because ))(i|we|you|they) "
_COPULA = "(is|are|was|were|am|'m|'re|be|been) "
_OBJECT = r" (the|a|an|my|your|his|her|our|their|some)\b"
_NO_DETERMINER = r"(?!(the|a|an|my|your|his|her|our|their|quick) )\S+ "
_COMPARATIVE = r" (better|worse|more|less|too|(?!after|other|water|later)\w+er (than|now)\b)"
_IN_A_STATEMENT = r"(?! (not|n't|as well|i|you|he|she|it|we|they)\b)(?!.*\?)"
# Each key is (what stands before, the words, what follows), as patterns for lower-case tokens.
_IN_CONTEXT = {
    (r"^(?!if |unless )(\S+ )+?", "should", _IN_A_STATEMENT): "ought to",
    (r"\w+ ", "might", _IN_A_STATEMENT): "may",
    (_PLURAL_SUBJECT, "need to", ""): "have to",
    (_PLURAL_SUBJECT, "have to", ""): "need to",
    ("^(i|we) ", "must", r"(?! (not|n't|have|be|say|admit)\b)"): "have to",
    (r"\w+ ", "needs to", ""): "has to",
    ("^(i|we|they) ", "want", ""): "would like",
    ("^", "could you", ""): "would you be able to",
    ("^", "what time", " (does|do|did|will|should)"): "at what time",
    ("^", "thank you", ""): "thanks",
    ("^", "can i", _NEEDS_PERMISSION): "may I",
    ("^", "can you", r"(?! (believe|imagine|see|hear|tell)\b)"): "are you able to",
    ("^", "sorry for", " (the|my)"): "apologies for",
    ("(do|does|did) (n't |not |i |we |you )", "have to", ""): "need to",
    ("(do|does|did) (n't |not |i |we |you )", "need to", ""): "have to",
    (_COPULA, "pretty", r" (?!(much|and|in|as|with)\b)\w"): "fairly",
    ("(got|feel|feeling|am|is|are|was|were|'m|'re|'s) ", "a little", r" \w+ [.,!]"): "a bit",
    ("", "around", f" {_NUMBER}"): "about",
    ("^", "thanks", " (for|so much|very much)"): "thank you",
    ("there (are|were) ", "no", r"(?! (more|longer)\b)"): "not any",
    ("", "almost", r"(?! (never|no|nothing|nobody|none)\b)"): "nearly",
    ("", "next to", " (the|a|an|my|your|his|her|our|their|me|us|him|them)"): "beside",
    ("", "at the moment", " [.,?!]"): "right now",
    (_COPULA, "awful", ""): "terrible",
    (_COPULA, "exhausted", " [.,]"): "worn out",
    (_COPULA, "tiny", ""): "very small",
    ("", "nearly", f" ({_NUMBER}|all|every|always)"): "almost",
    ("(for|in|at|of) ", "about", f" {_NUMBER}"): "roughly",
    ("", "more than", rf" {_NUMBER}(?<!one)(?<!once)(?<!twice)"): "over",
    ("", "every", f" ({'|'.join(sorted(TIMES))})"): "each",
    ("(is|are|was|were|am|'m|'re|been|a) ", "very", r"(?! (much|few|little)\b)"): "really",
    (r"(?!so |how |very |too |that |as |n't |not )\S+ ", "much", _COMPARATIVE): "far",
    ("", "far", " (too|better|worse|more)"): "much",
    (_COPULA, "a bit", r" (?!of\b)\w"): "a little",
    (r"(?!should )\S+ ", "probably", ""): "most likely",
    ("^(i|he|she) ", "could n't", _NO_IDIOM): "was unable to",
    ("^(we|they) ", "could n't", _NO_IDIOM): "were unable to",
    ("^i ", "ca n't", _NO_IDIOM): "am unable to",
    ("^(he|she) ", "ca n't", _NO_IDIOM): "is unable to",
    ("^(we|they) ", "ca n't", _NO_IDIOM): "are unable to",
    ("^", "be careful", " [,.!]"): "take care",
    ("('ll|will|may|might) ", "need to", ""): "have to",
    ("('ll|will|may|might) ", "have to", r"(?! do\b)"): "need to",
    ("(i|we|he|she|they|and) ", "had to", ""): "needed to",
    ("(would|'d) ", "rather", r"(?! (not|you|he|she|we|they|i)\b)(?!.* than )"): "prefer to",
    ("", "thinking (about|of)", r" (?!\S*thing)\w+ing\b"): "considering",
    (r"(?!for |just )\S+ ", "as long as", " (you|it|we|they)"): "provided that",
    (r"(?!or )\S+ ", "whenever", " (there|it|someone)"): "every time",
    ("^", "whenever", ""): "every time",
    (_NO_DETERMINER, "fix", _OBJECT): "repair",
    (_NO_DETERMINER, "fixed", _OBJECT): "repaired",
    (_NO_DETERMINER, "buy", r"(?! (it|that|into|time|you|me|him|her|us|them)\b)"): "purchase",
    (_NO_DETERMINER, "needs", _OBJECT): "requires",
    (_NO_DETERMINER, "starts", " (at|on|in)"): "begins",
    ("(i|we|he|she|it|they|and) ", "started", r" (at|\w+ing\b)"): "began",
    ("", "offered to", rf"(?!{_OBJECT}| (me|you|him|us|them)\b)"): "volunteered to",
    ("", "strange", " (noise|sound|smell|feeling|taste|thing|that)"): "odd",
    (
        "(he|she|i|we|they) ",
        "called",
        rf" (his|her|my|our|their) {_PERSON} (from|to|on|\.)",
    ): "phoned",
    ("", "ran into", rf" (an old friend|(a|my|our|his|her) (old )?{_PERSON})"): "bumped into",
    ("(was|were|is|are|'re) ", "right", " about"): "correct",
    ("the ", "wrong", r" (address|number|date|answer|size|password|time|name|amount)"): "incorrect",
    (r"(it 's|it is|it was|too|so) ", "hard", " to"): "difficult",
    (_COPULA, "nearly", r" \w"): "almost",
    ("(i|we|he|she|they) ", "nearly", ""): "almost",
    ("(by|in|for|with) ", "just", f" {_NUMBER}"): "only",
    ("^(?!.*(not|n't) ).*? ", "really", " (suits|enjoyed|appreciate|love|need|miss)"): "truly",
    ("(needs|need|add|with) ", "a little", " (salt|pepper|sugar|milk|water|help|time)"): "a bit of",
    ("(the|a|my|our|your) ", "package", " (was|is|has|arrived|that|from|[.,])"): "parcel",
    ("(the|a|my|our|his|her) ", "apartment", " (is|was|has|in|near|[.,])"): "flat",
    ("(for|on) ", "vacation", ""): "holiday",
    ("(the|my|your) ", "trash", " (out|[.,?])"): "garbage",
    ("(you|i|we|n't) ", "remember", " (where|what|when|how|who|the name)"): "recall",
    ("(you|i|we|n't) ", "know if", r"(?!.* or\b)"): "know whether",
    ("(know|sure|ask|asked|wonder) ", "whether", r"(?! to\b)(?!.* or\b)"): "if",
    ("(asked|wonder|not sure|n't know) ", "if", ""): "whether",
    (r"(?!once |never |and |try )\w+ ", "again", " [.!]"): "once again",
    (r"\w+ ", "too", " [.!]"): "as well",
    ("", "immediately", " [.!?]"): "right away",
    ("", "overnight", " [.!?]"): "during the night",
    ("", "twice", r"(?! (as|the)\b)"): "two times",
    (r"(?!so )\w+ ", "often", ""): "frequently",
    ("(a|the|very|too) ", "large", ""): "big",
    ("(the|my|our|your|their) ", "kids", "(?! ')"): "children",
    ("the ", "children", "(?! ')"): "kids",
    ("(the|a|that|this) ", "film", "(?! of )"): "movie",
    ("(the|my|his|her|our) ", "whole", r" \w"): "entire",
    (_COPULA, "difficult", ""): "hard",
    (_COPULA, "harder", " than"): "more difficult",
    ("(is|are|was|were|be|feel|feeling|felt) ", "ill", ""): "sick",
    ("(the|a|this|that|other|local) ", "store", ""): "shop",
    ("(the|this|that|other|local) ", "shop", ""): "store",
    (r"(?!how |so |too |as |very |the |not )\w+ ", "many", r"(?! (of|more)\b)"): "a lot of",
    (r"(?!so |too |how |as |very )\w+ ", "soon", " [.!]"): "shortly",
    (r"(?!the |is |are |was |very |a )\w+ ", "near", " (the|my|our|your)"): "close to",
    ("", "only", f" {_NUMBER}"): "just",
    ("^", "remember to", ""): "do not forget to",
    ("^", "do n't forget to", ""): "remember to",
}


def with_synonyms(words: Draft) -> Iterator[Draft]:
    """Yields `Nearly everybody left` for `Almost everyone left`, if any word has a synonym."""
    # Only `I` loses its capital, so that no word of a name matches.
    text = " ".join("i" if x.text == "I" else x.text.replace("\u2019", "'") for x in words)
    found = sorted(
        (text.count(" ", 0, match.start("old")), match["old"].count(" ") + 1, new)
        for pattern, new in _patterns().items()
        for match in pattern.finditer(text)
    )
    draft: Draft = []
    done = 0
    for start, length, new in found:
        before = words[start - 1].text if start else ""
        has_two_articles = new.startswith("a ") and before in ("a", "an", "the")
        if start < done or has_two_articles:
            continue
        draft += words[done:start]
        if before in ("a", "an"):
            draft[-1] = Word("an" if new[0] in "aeiou" else "a")
        draft, done = [*draft, *map(Word, words_of(new))], start + length
    if done:
        yield draft + words[done:]


def _pairs(table: str) -> dict[str, str]:
    rows = (row.split("=") for row in table.split(";"))
    return {old.strip(): new.strip() for old, new in rows}


@functools.cache
def _patterns() -> dict[re.Pattern[str], str]:
    """Returns each synonym by the pattern of what it replaces, which is the group `old`."""
    both_ways = _pairs(_INTERCHANGEABLE)
    anywhere = _pairs(_ONE_WAY) | both_ways | {new: old for old, new in both_ways.items()}
    wordings = {("", old, ""): new for old, new in anywhere.items()} | _IN_CONTEXT
    return {
        re.compile(rf"(?<!\S){before}(?P<old>{old})(?!\S)(?={after})"): new
        for (before, old, after), new in wordings.items()
    }
