"""Reading a position's text, as people type it. docs/positions.md describes it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from solitaire_envs.cards import card_id
from solitaire_envs.deals.decks import miscounts, split_cards
from solitaire_envs.game.positions import BLANK, GAP, UNKNOWN, BoardForm, Line, Piles, Stack
from solitaire_envs.support.checks import unknown_name

MOST_TEXT = 20_000

_MARKS = {"--": GAP, "-": GAP, "##": BLANK}
_ALIASES = {"stock": ("talon", "deck"), "foundations": ("founds", "home")}
_COMMENT = re.compile(r"(?<!#)#(?!#)|^\s*##|//|```")
_REPEAT = re.compile(r"\?\??\s*[x×*]\s*(\d{1,3})\b", re.IGNORECASE)
_SUIT_FIRST = re.compile(r"([CDHS])-(\w{1,2})", re.IGNORECASE)  # fc-solve's H-J, and H-0 for none
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")  # in text that was copied from a terminal
_MOST_REPEATED = 1000
# Quotes and the end-of-file mark, and dashes that an editor made of two hyphens.
_NOISE = str.maketrans(
    dict.fromkeys("\"'“”‘’\x1a", " ") | dict.fromkeys("\u2013\u2014\u2212", "--")  # noqa: RUF001
)


def read_piles(text: str, form: BoardForm, deck: Sequence[int]) -> Piles:
    """The piles that a text describes, with UNKNOWN for each card that it does not name."""
    fields, lines = _fields(text, form), form.lines
    counts = {name: _count(name, fields[name]) for name in form.counts if name in fields}
    for name in list(lines)[: form.columns]:
        if name not in fields:
            raise ValueError(f"{name} is missing: write `{name}:` even if it is empty")
    stacks = {name: _stack(name, line, fields.get(name, "")) for name, line in lines.items()}
    cards = [card for stack in stacks.values() for card in stack.cards]
    named, unknown = [card for card in cards if card >= 0], cards.count(UNKNOWN)
    if faults := miscounts(named, deck, whole=False):
        raise ValueError(faults)
    missing = sorted((Counter(deck) - Counter(named)).elements())
    spare = len(missing)
    extra = spare - unknown
    unsized = [name for name, line in lines.items() if line.tops and UNKNOWN in stacks[name].cards]
    rest_is_left_out = form.rest and form.rest not in fields
    if extra >= 0 and unsized:
        if extra and rest_is_left_out:
            raise ValueError(f"with ?? among the {unsized[0]}, give the {form.rest} too")
        stacks[unsized[0]] = Stack([*[UNKNOWN] * extra, *stacks[unsized[0]].cards], extra)
    elif extra > 0 and rest_is_left_out:
        hides = bool(lines[form.rest].hides)
        cards = [UNKNOWN] * extra if hides or unknown else missing
        stacks[form.rest] = Stack(cards, extra if hides else 0)
    elif extra:
        places = f"{spare} cards are not named, and {unknown} places have ??"
        raise ValueError(f"{places}: {miscounts(named, deck)}" if spare else places)
    return form.piles(list(stacks.values()), counts)


def _fields(text: str, form: BoardForm) -> dict[str, str]:
    """What follows each line's label, by the line's proper name."""
    if len(text) > MOST_TEXT:
        raise ValueError(f"a position's text is over the limit of {MOST_TEXT:,} characters")
    # This makes plain spaces of no-break ones, and plain digits and colons of full-width ones.
    text = unicodedata.normalize("NFKC", _COLOUR.sub("", text)).translate(_NOISE)
    text = "".join(each for each in text if unicodedata.category(each) != "Cf")
    spellings, fields, unlabelled = _spellings(form), dict[str, str](), dict[int, str]()
    for number, line in enumerate(text.splitlines(), 1):
        line = _COMMENT.split(line, maxsplit=1)[0].strip(" \t,;")
        label, colon, rest = line.partition(":")
        if colon and label:
            name = spellings.get(re.sub(r"^[-*•]|[\s_]", "", label.lower()))
            if name is None:
                known = [*form.lines, *form.counts]
                raise ValueError(
                    f"line {number}: {unknown_name('pile', label.strip()[:30], known)}"
                )
            if name in fields:
                raise ValueError(f"line {number}: {name} is given twice")
            fields[name] = rest
        elif line and (colon or fields or unlabelled or any(map(_is_card, split_cards(line)))):
            unlabelled[number] = line  # and words above the first pile are a title
    return fields | _columns(unlabelled, fields, form)


def _spellings(form: BoardForm) -> dict[str, str]:
    spellings: dict[str, str] = {}
    for name in (*form.lines, *form.counts):
        short = name.replace(" ", "").removesuffix("s")
        others = (*_ALIASES.get(name, ()), *getattr(form.lines.get(name), "aliases", ()))
        spellings |= dict.fromkeys((short, f"{short}s", *others), name)
    for number, name in enumerate(list(form.lines)[: form.columns], 1):
        starts = ("", name[0], name[:3], "pile", "tableau")
        spellings |= {f"{start}{number}": name for start in starts}
    return spellings


def _columns(unlabelled: dict[int, str], fields: dict[str, str], form: BoardForm) -> dict[str, str]:
    """Lines with no label, or with just a colon, are the columns if they are all of them."""
    names, texts = list(form.lines)[: form.columns], list(unlabelled.values())
    if not texts:
        return {}
    if len(texts) != len(names) or fields.keys() & names:
        raise ValueError(f"line {min(unlabelled)}: write a pile's name, a colon and then its cards")
    sizes = [len(split_cards(text)) for text in texts]
    fits_across = sizes[0] == len(names) and sizes == sorted(sizes, reverse=True)
    if fits_across and form.column.name == "column" and not texts[0].startswith(":"):
        raise ValueError(
            "these lines can be read two ways, as the columns or as rows across them: "
            "write a line for each column, and start it with its number and a colon"
        )
    return {name: text.removeprefix(":") for name, text in zip(names, texts, strict=True)}


def _count(name: str, text: str) -> int:
    if not re.fullmatch("[0-9]{1,9}", text.strip(" \t,;")):
        raise ValueError(f"{name} must be a whole number, not {text.strip()[:20]!r}")
    return int(text.strip(" \t,;"))


def _stack(name: str, line: Line, text: str) -> Stack:
    if sum(map(int, _REPEAT.findall(text))) > _MOST_REPEATED:
        raise ValueError(f"{name} has more cards than any deck")
    words = split_cards(_REPEAT.sub(lambda match: " ?? " * int(match[1]), text))
    if line.tops:
        words = [_SUIT_FIRST.sub(lambda m: "-" if m[2] == "0" else m[2] + m[1], w) for w in words]
    if GAP not in line.marks:
        words = [word for word in words if word.strip("-")]  # they say that a place is empty
    try:
        cards = [_card(word, line.marks) for word in words]
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None
    if line.tops and UNKNOWN not in cards:
        return Stack([card for top in cards for card in range(top & 3, top + 1, 4)])
    return Stack(cards, _hidden(name, line, words))


def _hidden(name: str, line: Line, words: list[str]) -> int:
    """How many cards are face down. Elsewhere than at the pile's hidden end, `??` is face up."""
    marked = [word[0] in "(<?" for word in words]
    if line.hides == "last":
        return len(words) - [*marked, True].index(True)
    if line.hides is None:
        return 0
    down = [*marked, False].index(False)
    if any(word[0] in "(<" for word in words[down:]):
        raise ValueError(f"{name}: the cards that are not face up must come first")
    # A pile's top card is face up, whether or not it is named.
    return down - (down == len(words) > 0 and words[-1][0] == "?")


def _card(word: str, marks: tuple[int, ...]) -> int:
    if _MARKS.get(word) in marks:
        return _MARKS[word]
    word = word.strip("()<>") or word
    return UNKNOWN if word in ("?", "??") else card_id(word)


def _is_card(word: str) -> bool:
    try:
        _card(word, (GAP, BLANK))
    except ValueError:
        return False
    return True
