"""Moves as people and language models write them: `7h -> 8s`, `7♥ onto 8♠`, `AC to F`."""

import functools
import html
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from solitaire_envs.cards import NAMES, RANKS, SUIT_WORDS, plain_spelling
from solitaire_envs.game.wording import MoveParts

_RANK_WORDS = "ACE TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE TEN JACK QUEEN KING"
_RANK_OF = dict(zip(_RANK_WORDS.split(), RANKS, strict=True)) | {rank: rank for rank in RANKS}
_SUITS = "|".join(f"{word.upper()}?" for word in SUIT_WORDS)
_CARD_IN_WORDS = re.compile(rf"\b({'|'.join(_RANK_OF)}) (?:OF )?({_SUITS})\b")
_TIDYING = [
    (r"\\textgreater|\\u003[eE]", ">"),
    ("\u2019", "'"),
    (r"\\(?:text|math|operatorname)\w*\{([^{}]*)\}", r"\1"),
    (r"\\(?:[lL]ong)?(?:[rR]ightarrow|to|mapsto|gt)(?![a-z])|[-–—=]{0,3}>|[→⟶⇒↦➔➜➝➡⮕]", ">"),
    (r" ?\\(club|diamond|heart|spade)suit", lambda suit: suit[1][0]),
    (r"\\[ ,;!]|[^\S\n]", " "),
    (r"\\(?=\W)", ""),  # Markdown's escapes
    (r"  +", " "),
    (r"(?i)\bfree ?cell\b", "cell"),
    (r"(?<=[\dATJQKajqk]) (?=[♣♦♥♠♧♢♡♤])", ""),
    # The word, and not the ace of spades, which it is in "as to f" and in a bare "as 2d".
    (r"(?!^.s \w+\s*$)\b[Aa]s(?= (?!to |on|in|and |with )[A-Za-z\d])", "since"),
]
_PLACES = {"FOUNDATION": "F", "FOUNDATIONS": "F", "HOME": "F", "WASTE": "W", "CELL": "C"}
_PLACES |= {"EMPTY COLUMN": "E", "EMPTY CELL": "C", "DISCARD PILE": "W"}
_MARKUP = r"[ *`_$\"']{0,8}"
_ORIGIN = (
    r"(?: \([^()\n]{1,30}\))?"
    r"(?: (?:FROM|IN|ON(?= COLUMN)) (?:THE )?(?P<origin>\w+(?: [\dT]{1,2}\b)?)(?: PILE)?)?"
)
_WHICH = rf"(?:(?:{_SUITS}|[CDHS])(?= FOUNDATION)|RED|BLACK|FIRST)"
_COUNT = r"(?: ?: ?| X| \((?=[\dT]+ CARDS?\)))(?P<cards>[\dT]{1,3})\b(?: CARDS?\))?"
_ONTO = r">|\b(?:ON TOP OF|ON TO|ONTO|INTO|TO|ON)\b"
_PAIRED = r"[+&]|\b(?:AND|WITH)\b"


def tidy(text: str) -> str:
    """`text` in upper case, with its cards, arrows and spaces each written one way."""
    text = unicodedata.normalize("NFKC", html.unescape(text))
    for pattern, replacement in _TIDYING:
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]
    return _CARD_IN_WORDS.sub(lambda card: _RANK_OF[card[1]] + card[2][0], plain_spelling(text))


def any_of(words: Iterable[str]) -> str:
    """A pattern for whole words or phrases, which prefers the longest."""
    options = "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))
    return rf"(?<![^\W_])(?:{options or '(?!)'})(?![^\W_])"


def ends_of(found: re.Match[str], places: Mapping[str, str]) -> tuple[str, ...]:
    """The codes of what moves, of where it is said to be (or ""), and of where it goes."""
    ends = (end or "" for end in found.group("source", "origin", "target"))
    return tuple(places.get(end) or _PLACES.get(end, end) for end in ends)


class Mention(NamedTuple):
    """Something written like a move, and the actions that it could be: none, one or several."""

    name: str
    actions: tuple[int, ...]


class Notation:
    """What can be read of a game's moves from their names alone."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self._actions: dict[str, list[int]] = {}
        self._alone: dict[str, list[int]] = {}
        self._sources, self._targets, self._words = set[str](), set[str](), set[str]()
        self._has_pairs = any("+" in name for name in names)
        self._has_counts = any(MoveParts.of(name).cards for name in names)
        for action, name in enumerate(names):
            source, sign, target, cards = MoveParts.of(name)
            source, target = tidy(source), tidy(target)
            spellings = {tidy(name), source + sign + target}
            if sign == "+":
                spellings.add(f"{target}+{source}")
                self._sources.add(target)
            for spelling in spellings:
                self._actions.setdefault(spelling, []).append(action)
            for part in {source, target, f"{source}>{target}" if cards else source}:
                self._alone.setdefault(part, []).append(action)
            (self._sources if sign else self._words).add(source)
            self._targets.add(target)
        self._targets -= {"", "-"}

    def pattern(self, places: Mapping[str, str]) -> str:
        """Finds moves in tidy text. `places` gives the codes of piles that have names."""
        cards = NAMES if self._sources else ()
        named = [name for name, code in places.items() if code in self._sources - set(NAMES)]
        source = any_of({*self._sources, *cards, *named})
        target = any_of({*self._targets, *cards, *_PLACES, *places})
        pair = f"|(?P<pair>{_PAIRED})" if self._has_pairs else ""
        many = rf"(?:\b(?P<many>[\dT]{{1,2}}|{'|'.join(_RANK_OF)}) CARDS? FROM )?"
        return (
            rf"{many if self._has_counts else ''}(?<!\w')(?P<source>{source}){_MARKUP}?{_ORIGIN}"
            f"{_MARKUP}(?:{_ONTO}{pair}){_MARKUP}(?:(?:THE|ITS|AN?) {_MARKUP})?(?:{_WHICH} )?"
            f"(?P<target>{target})(?:{_COUNT})?(?P<more> ?[>+] ?{any_of(cards)}|[:/]-?\\w+)?"
            f"|{any_of(self._words)}"
        )

    def mention(self, found: re.Match[str], places: Mapping[str, str]) -> Mention:
        name = found[0]
        if found["source"]:
            parts = found.groupdict("")
            source, _, target = ends_of(found, places)
            count = parts["cards"] or parts.get("many", "")
            name = source + ("+" if parts.get("pair") else ">") + target
            name += (f":{_RANK_OF.get(count, count)}" if count else "") + parts["more"]
        return Mention(name, tuple(self._actions.get(name, ())))

    def whole(self, text: str) -> Mention | None:
        """The move that a tidy text is from end to end. A space or a dash will do for the `>`."""
        text = text.strip()
        if text in self._actions:
            return Mention(text, tuple(self._actions[text]))
        parts = re.fullmatch(r"(\w+) ?[ ,–—-] ?(\w+)(?:[ :](\w+))?", text)
        spelled = [text]
        if parts:
            count = f":{parts[3]}" if parts[3] else ""
            spelled += [f"{parts[1]}{sign}{parts[2]}{count}" for sign in "+>"]
        for spelling in spelled:
            if found := re.fullmatch(self._plain_pattern, spelling):
                return self.mention(found, {})
        return None

    def part(self, text: str) -> Mention | None:
        """The moves that a lone card or place belongs to."""
        return Mention(text, tuple(self._alone[text])) if text and text in self._alone else None

    @functools.cached_property
    def _plain_pattern(self) -> str:
        return self.pattern({})


notation_of = functools.cache(Notation)
