"""Setting a sentence beside a request's phrasings word by word: what it adds, drops and swaps.

Models of meaning are careless of just what matters to a robot: a count, a side, a second clause.
"""

import re
from collections.abc import Iterable, Sequence

from agents.language.lexicon import ACTIONS, THINGS, VERBS, stem, terms
from agents.language.parsing import Parse, parse

_CARRYING = frozenset(["insert", "hang", "push", "pull", "sweep"])  # a thing to a goal


def in_terms_of(sentence: str, phrasings: Sequence[str]) -> str:
    """With the phrasings' own words in the places of their synonyms."""
    said, taught = parse(sentence), [parse(each) for each in phrasings]
    own = {stem(word): word for each in reversed(phrasings) for word in terms(each)}
    nouns = [noun for each in taught for noun in sorted(each.nouns)]
    verbs = [verb for each in taught for verb in each.verbs]

    def swapped(found: re.Match[str]) -> str:
        word, root = found[0], stem(found[0])
        if root in own or _only_grasps([root]) or (root in said.verbs and word not in VERBS):
            return word
        senses, known = (ACTIONS, verbs) if root in said.verbs else (THINGS, nouns)
        alike = (each for each in known if senses.get(each, set()) & senses.get(root, set()))
        return next((own[each] for each in alike), word)

    return re.sub(r"\w+", swapped, sentence)


def conflicts(sentence: str, phrasings: Sequence[str]) -> bool:
    """Whether its words alone show that it asks for something else."""
    said, taught = parse(sentence), [parse(each) for each in phrasings]
    return any(test(said, taught) for test in (_chooses_otherwise, _recasts, _acts_otherwise))


def differences(sentence: str, phrasings: Sequence[str]) -> tuple[int, int, int, bool]:
    """How many of its verbs and nouns are new, and how many nouns of every phrasing it lacks.

    Last, whether such a noun cannot be understood: another has its place, or it is what "put"
    or "move" needs.
    """
    said, taught = parse(sentence), [parse(each) for each in phrasings]
    known = {word for each in taught for word in each.words}
    new = {word for word in said.words - known if not _kinds([word]) & _kinds(known)}
    core = set.intersection(*(_things(each.nouns) for each in taught))
    lacking = len(core - _things(said.words))
    if lacking and said.has_pronoun and not new & said.nouns:
        lacking -= 1
    aimless = "put" in _kinds(said.verbs) and not said.goals
    missed = bool(lacking and (aimless or new & said.nouns or _things(said.objects) - core))
    return len(new - said.nouns - ACTIONS.keys()), len(new & said.nouns), lacking, missed


def unsaid(sentence: str, phrasing: str) -> int:
    """How many of the phrasing's things it does not name."""
    return len(_things(parse(phrasing).nouns) - _things(parse(sentence).words))


def _chooses_otherwise(said: Parse, taught: Sequence[Parse]) -> bool:
    """It has another count, side, level or size, or leaves one open."""

    def has_in_order(needed: Sequence[frozenset[str]]) -> bool:
        left = iter(said.choices)
        return all(any(senses & each for each in left) for senses in needed)

    known = {sense for each in taught for senses in each.choices for sense in senses}
    return not (
        all(senses & known for senses in said.choices)
        and any(has_in_order(each.choices) for each in taught)
    )


def _recasts(said: Parse, taught: Sequence[Parse]) -> bool:
    """It takes from where the demos put, puts where they take from, or moves their goal."""
    goals = {noun for each in taught for noun in each.goals}
    sources = {noun for each in taught for noun in each.sources}
    if said.sources & (goals - sources) or said.goals & (sources - goals):
        return True
    moved = said.objects - said.goals if said.goals else set()
    verdicts = [bool(moved & (each.goals - each.objects)) for each in taught if each.goals]
    return sum(verdicts) > len(verdicts) / 2


def _acts_otherwise(said: Parse, taught: Sequence[Parse]) -> bool:
    """It adds an action, or stops short of the one that was taught."""
    known = {word for each in taught for word in each.words}
    own = _kinds(known) - {"grasp"}
    allowed = _means_to(own)
    if any(each.goals for each in taught):
        allowed |= {"put"} | (_CARRYING if said.goals else set())
    # The last verb gives the outcome, as in "slide the drawer shut".
    acting = [clause[-1] for clause in said.clauses if clause and not _only_grasps(clause[-1:])]
    if new := [verb for verb in acting if verb not in known and not _kinds([verb]) & allowed]:
        # A lone unknown verb may be a synonym, unless it undoes something.
        return new[0] in ACTIONS or new[0].startswith("un") or len(acting) > 1
    if any(not each.goals and (_only_grasps(each.words) or not each.verbs) for each in taught):
        return False
    if said.goals or not acting:
        return not (said.goals or _kinds(said.nouns) & own - {"put"})
    last = {verb for each in taught for verb in [*each.clauses[-1], *each.verbs[-1:]]}
    return acting[-1] in ACTIONS and not _kinds(acting[-1:]) & _means_to(_kinds(last))


def _means_to(kinds: frozenset[str]) -> frozenset[str]:
    """These kinds of action, and those by which they are done."""
    return kinds | {"pull"} if "open" in kinds else kinds


def _only_grasps(words: Iterable[str]) -> bool:
    return _kinds(words) == {"grasp"}


def _kinds(words: Iterable[str]) -> frozenset[str]:
    return frozenset(kind for word in words for kind in ACTIONS.get(word, ()))


def _things(nouns: Iterable[str]) -> set[str]:
    return {min(THINGS.get(noun, [noun])) for noun in nouns}
