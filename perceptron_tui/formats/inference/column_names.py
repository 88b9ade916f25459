"""What the name of a column implies about its role."""

import re
from enum import IntEnum

from perceptron_tui.formats.cells import get_name_key

# An export appends these where the names alone would not identify the label.
LABEL_SUFFIX = " (label)"
OUTPUT_SUFFIX = " (output)"
# The name of an unnamed first column below a header.
ROW_NAMES = "(row names)"


class LabelRank(IntEnum):
    """How reliably a name denotes the label. A lower value is more reliable."""

    CERTAIN = 0
    LIKELY = 1
    POSSIBLE = 2


_LABEL_NAMES = {
    LabelRank.CERTAIN: "class classes label labels target classlabel classname targetclass species survived "
    "klasse classe clase",
    LabelRank.LIKELY: "variety diagnosis outcome output churn digit quality targetname labelname y",
    LabelRank.POSSIBLE: "category type result group kind response decision status",
}
_LABEL_RANKS = {name: rank for rank, names in _LABEL_NAMES.items() for name in names.split()}
_ID_NAME = re.compile(r"(?i:(.*[ _.-])?(id|uuid)|id[ _.-].*|\(row names\)|unnamed: 0(\.\d+)?)|.*[a-z](Id|ID)")
_POSSIBLE_ID_KEY = re.compile(
    r"index|idx|#|n[or]|(row|s|sl|sr|serial|case|sample|record|obs)(code)?(no|num|number|names?|id)?|.*id|1"
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|#")
_ID_SUFFIXES = frozenset(["number", "num", "no", "nr", "key", "code", "ref", "#"])
_ENTITY_NAMES = frozenset(
    [
        "account",
        "case",
        "client",
        "customer",
        "employee",
        "invoice",
        "member",
        "order",
        "participant",
        "passenger",
        "patient",
        "person",
        "respondent",
        "student",
        "subject",
        "ticket",
        "transaction",
        "user",
    ]
)
_QUANTITY_WORDS = frozenset(
    [
        "age",
        "amount",
        "calls",
        "children",
        "count",
        "days",
        "hours",
        "minutes",
        "months",
        "n",
        "num",
        "number",
        "purchases",
        "qty",
        "quantity",
        "tenure",
        "times",
        "total",
        "visits",
        "weeks",
        "years",
    ]
)
_TEXT_WORDS = frozenset(
    {"text", "message", "msg", "sms", "review", "sentence", "comment", "tweet", "headline", "subject", "body"}
    | {
        "content",
        "description",
        "summary",
        "abstract",
        "question",
        "query",
        "phrase",
        "utterance",
        "document",
    }
)
_PROPER_NOUN_WORDS = frozenset({"name", "names", "address", "street", "url", "path", "filename", "author"})
_POSTAL_CODE_KEYS = frozenset({"zip", "zipcode", "postcode", "postalcode", "plz"})


def _split_words(name: str) -> list[str]:
    """Return `years`, `in` and `role` for `YearsInRole` or `years_in_role`."""
    return [word.lower() for word in _WORD.findall(name)]


def strip_role_suffix(name: str) -> str:
    return name.removesuffix(LABEL_SUFFIX).removesuffix(OUTPUT_SUFFIX)


def get_label_rank(name: str) -> LabelRank | None:
    return _LABEL_RANKS.get(get_name_key(name))


def is_id_name(name: str) -> bool:
    return _ID_NAME.fullmatch(name) is not None


def is_possible_id_name(name: str) -> bool:
    """Return whether the name denotes an identifier if the values of its column are distinct."""
    if _POSSIBLE_ID_KEY.fullmatch(get_name_key(name)):
        return True
    key, words = get_name_key(name), _split_words(name)
    has_id_suffix = len(words) > 1 and words[-1] in _ID_SUFFIXES
    return has_id_suffix or any(key.removesuffix(suffix) in _ENTITY_NAMES for suffix in ("", *_ID_SUFFIXES))


def is_quantity_name(name: str) -> bool:
    """Return whether the name denotes a count or a duration, as `YearsInRole` does but `class_number` not."""
    words = _split_words(name)
    names_a_class = any(word in _LABEL_RANKS or word == "cluster" for word in words)
    return not names_a_class and not _QUANTITY_WORDS.isdisjoint(words)


def is_postal_code_name(name: str) -> bool:
    return get_name_key(name) in _POSTAL_CODE_KEYS


def is_text_name(name: str) -> bool:
    return any({word, word.removesuffix("s")} & _TEXT_WORDS for word in _split_words(name))


def is_proper_noun_name(name: str) -> bool:
    """Return whether the name denotes names or locations, as `car name` and `HomeAddress` do."""
    return not _PROPER_NOUN_WORDS.isdisjoint(_split_words(name)[-1:])


def rejoin_names(parts: tuple[str, ...], known_names: tuple[str, ...]) -> list[str]:
    """Rejoin the known names that contain a comma, in a list that was split at every comma."""
    names_by_parts = {tuple(map(str.strip, name.split(","))): name for name in known_names if "," in name}
    max_length = max(map(len, names_by_parts), default=1)
    names = []
    while parts:
        length = next((length for length in range(max_length, 1, -1) if parts[:length] in names_by_parts), 1)
        names.append(names_by_parts.get(parts[:length], parts[0]))
        parts = parts[length:]
    return names
