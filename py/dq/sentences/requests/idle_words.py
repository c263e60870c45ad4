"""Leaves out words that change no rule, such as "really", so that the grammar need not expect each."""

from collections.abc import Iterator
from itertools import combinations, islice

from dq.sentences.tokens import Sentence, word_set

_IDLE_WORDS = word_set(
    """
    a an the our my its their any all each every single also too still always ever even really actually
    simply just obviously definitely absolutely certainly basically naturally properly correctly
    somewhere anywhere please kindly itself themselves already then that value values timestamp
    timestamps column columns field fields figure figures entry entries record records row rows data
    string strings text given listed recorded stated dated made own there here currently :"""
)
_WORDS_FOR_ALL = word_set("all always each every just")
_MAX_ATTEMPTS = 40


def without_idle_words(sentence: Sentence) -> Iterator[Sentence]:
    """Yield the sentence without one such word, then without two, and then without three."""
    tokens = sentence.tokens
    # A capital letter may be that of a value, as in "grade A".
    # "Not always" and "not all" do not mean "not".
    idle = [
        position
        for position, token in enumerate(tokens)
        if token.word in _IDLE_WORDS
        and (position == 0 or token.text == token.word)
        and not (sentence.word_at(position - 1) == "not" and token.word in _WORDS_FOR_ALL)
    ]
    omissions = (omitted for count in (1, 2, 3) for omitted in combinations(idle, count))
    for omitted in islice(omissions, _MAX_ATTEMPTS):
        yield sentence._replace(
            tokens=tuple(token for position, token in enumerate(tokens) if position not in omitted)
        )
