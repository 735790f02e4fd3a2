"""The English word lists that the aligner's rules use.

They include irregular forms, number words, and cue words. A cue word expresses a concept without
sharing its lemma, as `but` expresses `contrast-01`.
"""


def _table(text: str) -> dict[str, frozenset[str]]:
    """Parses `key: word word; key: word` into a mapping from each key to its words."""
    rows = (row.split(":", 1) for row in text.split(";") if row.strip())
    return {key.strip(): frozenset(words.split()) for key, words in rows}


IRREGULAR = _table("""
    arise: arose arisen; awake: awoke awoken; be: am is are was were been being 's 're 'm;
    bear: bore born borne birth; beat: beaten; become: became; begin: began begun; bend: bent;
    bind: bound; bite: bit bitten; bleed: bled; blow: blew blown; break: broke broken;
    breed: bred; bring: brought; build: built; burn: burnt; buy: bought; catch: caught;
    choose: chose chosen choice; cling: clung; come: came; creep: crept; deal: dealt;
    die: dying death dead; dig: dug; do: did done does; draw: drew drawn; dream: dreamt;
    drink: drank drunk; drive: drove driven; eat: ate eaten; fall: fell fallen; feed: fed;
    feel: felt; fight: fought; find: found; flee: fled; fling: flung; fly: flew flown flight;
    forbid: forbade forbidden; forget: forgot forgotten; forgive: forgave forgiven;
    freeze: froze frozen; get: got gotten; give: gave given gift; go: went gone goes;
    grow: grew grown; hang: hung; have: has had 've; hear: heard; hide: hid hidden; hold: held;
    keep: kept; kneel: knelt; know: knew known; lay: laid; lead: led; leap: leapt; learn: learnt;
    leave: left; lend: lent; lie: lay lain lying; light: lit; live: life lives alive;
    lose: lost loss; make: made; mean: meant; meet: met; pay: paid; prove: proof;
    ride: rode ridden; ring: rang rung; rise: rose risen; run: ran; say: said; see: saw seen sight;
    seek: sought; sell: sold sale sales; send: sent; shake: shook shaken; shine: shone;
    shoot: shot; shrink: shrank shrunk; sing: sang sung song; sink: sank sunk; sit: sat;
    sleep: slept asleep; slide: slid; speak: spoke spoken speech; spend: spent; spin: spun;
    spring: sprang sprung; stand: stood; steal: stole stolen; stick: stuck; sting: stung;
    strike: struck; swear: swore sworn; sweep: swept; swim: swam swum; swing: swung;
    take: took taken; teach: taught; tear: tore torn; tell: told; think: thought thoughts;
    throw: threw thrown; tie: tying; understand: understood; wake: woke woken awake;
    wear: wore worn; weep: wept; win: won; wind: wound; withdraw: withdrew withdrawn;
    write: wrote written;
    child: children; foot: feet; goose: geese; knife: knives; leaf: leaves; life: lives;
    man: men; mouse: mice; person: people; tooth: teeth; wife: wives; wolf: wolves; woman: women;
    bad: worse worst; far: farther further farthest; good: better best well; well: better best;
    little: less least; much: more most; many: more most; this: these; that: those;
    fear: afraid; high: height; long: length; strong: strength; true: truth truly; hot: heat;
    pride: proud; anger: angry; hunger: hungry; use: using; age: old aged;
    i: me my mine myself; you: your yours yourself yourselves; he: him his himself;
    she: her hers herself; it: its itself; we: us our ours ourselves;
    they: them their theirs themselves; one: oneself
""")

MODALS = frozenset("will wo 'll would 'd shall should can ca cannot could may might must".split())
AUXILIARIES = MODALS | frozenset(
    "am is are was were be been being do does did have has had 's 'm 're 've".split()
)
SUBORDINATORS = frozenset(
    "after although because before if since though unless until when whenever while".split()
)
PREPOSITIONS = frozenset(
    """about across after against along among around as at before behind below beside between by
    despite during for from in inside into near next of off on onto outside over through throughout
    to towards under with within without""".split()
)

# Words that a concept stands for without being their lemma.
CUES = _table("""
    amr-unknown: what who whom whose which where when why how;
    amr-choice: or; truth-value: whether if;
    and: , & also both plus then; or: nor either;
    any: no; anything: nothing; anyone: nobody; ever: never; anywhere: nowhere;
    be-located-at: at in on where here there; be-temporally-at: when at;
    be-from: from; before: ago earlier already previously formerly; after: later afterward then;
    cause: because so since for therefore thus why as due hence consequently reason;
    contrast: but however yet while whereas though nevertheless;
    have-concession: but although though yet however nevertheless despite still anyway;
    have-condition: if unless otherwise; have-purpose: for to; have-manner: how way;
    include: of among; instead-of: instead rather; infer: so then therefore must;
    equal: as; likely: probably; multiple: hundreds thousands millions dozens;
    obligate: must have has had necessary need shall; permit: may can let allowed;
    possible: can could may might able perhaps maybe ca cannot impossible unable;
    recommend: should ought better; resemble: like as; request-confirmation: right;
    rate-entity: every per each daily; mean: is; exemplify: example instance such;
    percentage-entity: % percent; dollar: $; euro: €; pound: £; slash: /;
    more: better; most: best; all: every; between: from
""")

NEGATIONS = frozenset(
    "not n't no never without nothing none nobody nor neither cannot non nowhere".split()
)
IMPLIED_NEGATIONS = frozenset("unless unable impossible hardly scarcely false".split())
NEGATIVE_PREFIXES = ("un", "in", "im", "il", "ir", "dis", "non", "non-")

# Words that statistics alone should not give to a node: they stand for roles, tense or nothing.
FUNCTION_WORDS = frozenset(
    """a an the of to in on at by for with from as that which who whom it there is are was were be
    been being am do does did have has had will would shall 's 'm 're 've 'll 'd and""".split()
)

CLOSED_CLASS = (
    FUNCTION_WORDS
    | NEGATIONS
    | frozenset(
        """i me my mine myself you your yours yourself he him his himself she her hers herself its
        itself we us our ourselves they them their themselves this these those one some any all
        each every other another such someone something anyone anything everyone everything
        somebody anybody everybody what whose where when why how whether if or but so because
        although though while than then here can could may might must should ought into onto upon
        about over under up down out off through between among before after also too very""".split()
    )
)

# Demonyms, keyed by the last word of a name, for those that do not start like that word.
DEMONYMS = _table("""
    america: us u.s. usa; states: american americans usa; kingdom: british britain;
    britain: british uk; denmark: danish dane danes; england: english; finland: finnish finn;
    france: french; greece: greek greeks; iceland: icelandic; iraq: iraqi; ireland: irish;
    netherlands: dutch; norway: norwegian; philippines: filipino; poland: polish pole poles;
    portugal: portuguese; scotland: scottish scot; spain: spanish; switzerland: swiss;
    thailand: thai; wales: welsh; germany: german germans; afghanistan: afghan afghans;
    rome: roman romans; islam: muslim muslims; judaism: jewish jew jews; christianity: christian
""")

MONTHS = """january february march april may june july august september october november
    december""".split()
WEEKDAYS = frozenset("monday tuesday wednesday thursday friday saturday sunday".split())
DAYS = frozenset("today tonight tomorrow yesterday".split())

_CARDINALS = """zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen""".split()
_ORDINALS = """zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh
    twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()

NUMBERS = {
    **{word: value for value, word in enumerate(_CARDINALS)},
    **{word: value for value, word in enumerate(_ORDINALS)},
    **{word: 10 * value for value, word in enumerate(_TENS, 2)},
    **{word[:-1] + "ieth": 10 * value for value, word in enumerate(_TENS, 2)},
    "once": 1,
    "twice": 2,
    "both": 2,
    "dozen": 12,
}
SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
