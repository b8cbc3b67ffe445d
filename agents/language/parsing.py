"""A shallow parse of a command: its verbs, and the role of each other word."""

from dataclasses import dataclass
from functools import lru_cache

from agents.language.lexicon import ACTIONS, CHOICES, LIGHT, STAND_INS, stem, terms

_DETERMINERS = frozenset(["the", "a", "an", "of", "its", "their", "that", "this", "my", "your"])
_JOINTS = frozenset([",", "and", "then", "before", "or"])
_PRONOUNS = frozenset(["it", "them", "ones", "thing", "item", "object", "everything"])
_GOALS = frozenset(["in", "into", "inside", "on", "onto", "to", "towards", "toward"])
_SOURCES = frozenset(["from", "off"])
_AFTER_VERBS = _DETERMINERS - {"of"} | {"it", "them", "up", "down", "over", "at", "me"}


@dataclass(frozen=True)
class Parse:
    """Verbs and nouns are stems. Adjectives count as nouns."""

    clauses: list[list[str]]  # the verbs of each
    objects: set[str]
    goals: set[str]  # nouns after a word such as "onto"
    sources: set[str]  # and after one such as "from"
    choices: list[frozenset[str]]  # the senses of each count, side, level and size
    has_pronoun: bool

    @property
    def nouns(self) -> set[str]:
        return self.objects | self.goals | self.sources

    @property
    def verbs(self) -> list[str]:
        return [verb for clause in self.clauses for verb in clause]

    @property
    def words(self) -> set[str]:
        return self.nouns.union(self.verbs)


@lru_cache(4096)
def parse(sentence: str) -> Parse:
    words = terms(sentence)
    found = Parse([[]], set(), set(), set(), [], not _PRONOUNS.isdisjoint(words))
    role, opens_clause, in_phrase = found.objects, True, False
    for word, following in zip(words, [*words[1:], ","], strict=False):
        root, is_choice = stem(word), word in CHOICES or word.isdigit()
        is_tail = following in _JOINTS and len(found.clauses) > 1  # as in "and then wave"
        commands = opens_clause and (following in _AFTER_VERBS or following.isdigit() or is_tail)
        if is_choice and not (commands and root in ACTIONS):  # as in "lower the lid"
            found.choices.append(CHOICES.get(word, frozenset([word])))
        elif word in _JOINTS:
            found.clauses.append([])
            role = found.objects
        elif word in _GOALS | _SOURCES:
            role = found.goals if word in _GOALS else found.sources
        elif root in LIGHT:
            role = role if word in _DETERMINERS | {"which", "is", "very"} else found.objects
        elif (root in ACTIONS or commands) and not in_phrase and word not in STAND_INS:
            found.clauses[-1].append(root)
            role = found.objects
        else:
            role.add(root)
        is_adverb = root in LIGHT and word not in _DETERMINERS | _GOALS
        opens_clause = word in _JOINTS or (opens_clause and is_adverb)
        in_phrase = word in _DETERMINERS or is_choice or word in STAND_INS
    return found
