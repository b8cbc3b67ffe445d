"""English words for handling things, for the things, and for saying which and where."""

import re
from collections import defaultdict
from functools import lru_cache

from snowballstemmer import stemmer

from agents.language.english import FUNCTION_WORDS

# Each line holds verbs for one kind of action. A verb may be of several kinds.
_ACTIONS = """
grasp pick lift raise grab grip take hold seize fetch get
put place set lay leave drop deposit position rest stow store stash tuck keep pop stick load pack \
insert fit slot slip move bring transfer send carry go goes belong get return replace add lower
insert plug connect attach install mount thread fit
hang hook
push slide shove nudge shift scoot glide bump shunt guide steer drag move
pull drag draw tug yank haul tow slide
press push tap hit poke click depress punch touch activate trigger
open
close shut seal cap cover fasten secure tighten
screw twist tighten fasten
unscrew loosen
turn rotate twist spin
switch turn shut
flip invert overturn
stack pile heap tower column layer nest
build construct assemble erect create form arrange
unstack topple scatter separate dismantle
sweep brush clean clear tidy whisk gather collect
wipe clean scrub rub
pour tip fill
empty dump
remove extract withdraw
throw toss
deliver
cut slice chop
"""
# Each line holds everyday names for one kind of thing. Other names are left to a model to judge.
_THINGS = """
block cube brick
box carton
ball sphere
ring hoop
stick rod pole bar baton wand
peg post pin spoke pole dowel
target goal mark marker spot square patch area zone region tile pad destination
hole slot opening
jar container canister pot tub
lid cap cover
cup mug
plate dish saucer
bowl dish
bin trashcan wastebasket
drawer compartment
cabinet cupboard dresser chest
rack holder stand
table tabletop desk
handle knob
button key switch
lamp light
cable cord wire
socket outlet
tap faucet
fridge refrigerator
cloth rag towel
broom brush
dirt dust crumbs debris mess litter rubbish trash garbage grit
money cash banknotes bills
"""
# Each line holds words that choose among things in the same way.
_CHOICES = """
1 one single
2 two pair couple both
3 three
4 four
5 five
6 six
7 seven
8 eight
9 nine
10 ten
top upper uppermost topmost high higher highest
middle mid centre center central
bottom lower lowest low bottommost lowermost
left leftmost leftward leftwards
right rightmost rightward rightwards
front forward forwards nearest nearer closest
rear backward backwards farthest furthest
big bigger biggest large larger largest tall taller tallest high higher highest long longer
small smaller smallest little short shorter shortest low lower lowest
medium
second
third
fourth
fifth
half halfway partly slightly
twice again times
every all
under beneath underneath below
behind
beside near alongside
between
around
past beyond
"""
_IDIOMS = {
    r"on top of|atop|on to": "on",
    r"(?:next|close) to|side by side": "beside",
    r"away from|out of": "from",
    r"(?:one )?(?:on|above) (?:each other|one another|another|the other)": "in a stack",
    r"right (?:now|away|here|there)|all the way|all(?= the \w+[^s]\b)|(?<=it )all": "",
    r"in order|(?:start|begin) (?:by|with)": "",
    r"(left|right)[- ]hand": r"\1",
    r"((?:the|this|that|which|by) (?:\w+ ){0,2})one|one(?= *$| *,| (?:and|then)\b)": r"\1it",
    r"(?<![oi]n )(?<!at |to )the top(?= (?:back|on|onto|off)\b)": "the cover",
    r"(?:bring|give|hand|pass|show) (?:me|us)|to (?:me|us)": "deliver",
    r"turn((?: \w+){0,3}) over": r"flip\1",
    r"in-between": "middle",
    r"slid": "slide",
    r"swept": "sweep",
    r"hung": "hang",
}
# Words that say nothing of what is to be done, or with what.
_LIGHT = (
    "make sure use give end need want like should must has have be been do try find "
    "reach let finish i i'd we me my you your they them their these those this some any ones other "
    "another thing item object piece something everything side part where while can also "
    "just very so as carefully gently slowly quickly firmly neatly nicely properly fully "
    "completely finally afterwards followed across along together through"
)
STAND_INS = ("red", "blue", "green", "yellow")  # for colours, so that no name sways a model


@lru_cache(4096)
def stem(word: str) -> str:
    return str(stemmer("english").stemWord(word))


def _senses(table: str) -> dict[str, frozenset[str]]:
    """Of each word: the first word of each line that it is in."""
    lines = defaultdict(set)
    for line in table.splitlines():
        for word in line.split():
            lines[word].add(line.split()[0])
    return {word: frozenset(own) for word, own in lines.items()}


VERBS = frozenset(_ACTIONS.split())
ACTIONS = {stem(verb): kinds for verb, kinds in _senses(_ACTIONS).items()}
THINGS = {stem(name): kinds for name, kinds in _senses(_THINGS).items()}
CHOICES = _senses(_CHOICES)
LIGHT = frozenset(map(stem, [*_LIGHT.split(), *FUNCTION_WORDS]))


def terms(sentence: str) -> list[str]:
    """Its words and pauses, with one spelling for each idiom."""
    for idiom, plain in _IDIOMS.items():
        sentence = re.sub(rf"\b(?:{idiom})\b", plain, sentence)
    return re.findall(r"\w+(?:'d)?|,", re.sub("[.;:!?&]", ",", sentence.replace("'s", "")))


def is_listed(word: str) -> bool:
    return word in CHOICES or any(stem(word) in table for table in (ACTIONS, THINGS, LIGHT))
