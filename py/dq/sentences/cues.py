"""The words which show that a clause is hedged or limited, or is about something else."""

from dq.sentences.patterns import ENGLISH
from dq.sentences.tokens import word_set

# What follows these holds for most rows, or only gives examples.
ENGLISH.words(
    "hedge",
    "typically | usually | (typical | usual) (values | range | ones | suspects) | generally | normally",
    "mostly | almost | nearly | roughly",
    "commonly | rarely | seldom | approximately | approx | tends | tend | ideally | mainly | occasionally",
    "e.g. | for example | (example | examples) (: | are | include | values) | for instance | such as",
    "(about | around) $amount",
    "(^ | is | are | , | '(' | but) (often | frequently)",
    "^ most ($row | $noun (are | have | use)) | most (common | of | are | is | have | use)",
    "(big | main | common | popular | top) (ones | values)",
    "(common | typical | frequent | popular) $noun (are | include) | ex :",
)
# These limit a claim to some rows.
CONDITIONS = word_set(
    "if when whenever where while once until till after before since among provided for on in from with"
)
OPENING_CONDITIONS = CONDITIONS - word_set("in with") | word_set("unless except prior during")
EXCEPTIONS = word_set(
    "except unless excluding exception exceptions apart aside although though optionally barring otherwise"
)
# What follows these in a clause is not said of the column as it is today.
OTHER_SUBJECTS = word_set(
    """whether unlike whereas if filter filters filtered filtering previously formerly originally historically
    not no never nor neither than assume earlier older legacy
    plus followed target goal threshold sla"""
)
PAST = word_set("was were used")
RELATIVE_WORDS = word_set("who whose that which where when whom how what")
PREPOSITIONS = word_set("of for with by to from in on at per")
# A clause may start after these, and end before them.
BREAKS = word_set(", ; : ( ) - . ... -> |")
LINKS = word_set("and but so hence thus therefore also then yet")
REASONS = word_set("because as since depending based which meaning i.e. e.g. by thanks due even regardless")
