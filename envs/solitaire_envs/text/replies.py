"""Finding the moves that a reply names, and reading its choice as an action."""

import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Callable

from solitaire_envs.arrays import Bools, Words
from solitaire_envs.cards import NAMES
from solitaire_envs.game import Game
from solitaire_envs.game.knowledge import Knowledge
from solitaire_envs.game.notation import Mention, any_of, ends_of, notation_of, tidy
from solitaire_envs.game.wording import MoveParts
from solitaire_envs.text.choosing import CLOSE, MOVE, OPEN, choose

MOST_CHARACTERS = 100_000

_THINKING = re.compile(
    r"</(?:think|thinking|thought|reasoning)>|\[/THINK\]|<\|channel\|>final<\|message\|>"
    r"|(<think>|\[THINK\]|<\|channel\|>analysis)",
    re.IGNORECASE,
)
# Around a word that is then no move: "this deal", "a tough deal", "the draw pile", "deal with".
_BEFORE_A_NOUN = re.compile(r"\b(?:A|A \w+|THIS|EACH|NEXT|PER|IN) $")
_AFTER_A_NOUN = re.compile(
    r"[ -](?:PILE|WITH|UP|(?:THREE|ONE|\d) (?!(?:CARDS?|NEW|MORE|FROM|NOW|AND|TO)\b)\w+)\b"
)
_FIRST_OF_TWO = re.compile(
    rf"(?:^|\b(?:PLAY|MOVE|PUT|PLACE):? )(?:THE |BOTH )?({any_of(NAMES)}) (?:AND|&) (?:THE )?$"
)
_LONE_CARD = re.compile(
    rf"(\b(?:PLAY|PLAYING|TAKE|REMOVE|MOVE) (?:THE )?[*`]{{0,2}})({any_of(NAMES)})([*`]*(?:\.|$))?"
)


def read_move(
    game: Game,
    reply: str,
    mask: Bools,
    state: Words | None = None,
    why_illegal: Callable[[int], str] | None = None,
    is_cut_off: bool = False,
) -> int:
    """The legal action that `reply` chooses, or a ValueError that says why there is none.

    With a `state`, piles may go by their names, and a refusal gives the game's reason unless
    `why_illegal` gives another. A reply that was cut off counts only if it had marked its answer.
    """
    if len(reply) > MOST_CHARACTERS:
        raise ValueError(f"a reply may have {MOST_CHARACTERS:,} characters, not {len(reply):,}")
    marks = list(_THINKING.finditer(reply))
    if marks and marks[-1][1]:
        raise ValueError("the reply stops before its thinking ends, and so names no move")
    mentions = _Mentions(game, mask, state)
    text = tidy(reply[marks[-1].end() if marks else 0 :]).replace(OPEN, "").replace(CLOSE, "")
    chosen = choose(mentions.numbered(text), mentions, is_cut_off)
    legal = [action for action in chosen.actions if mask[action]]
    if len(legal) == 1:
        return legal[0]
    if legal:
        raise ValueError(f"Say which: {' or '.join(game.action_names[a] for a in legal)}")
    if not chosen.actions:
        source, _, target, _ = MoveParts.of(chosen.name)
        own = [name for name in game.action_names if name.startswith(f"{source}>")]
        own = [name for name in own if not name.endswith("-")]  # an action that is never used
        choices = f"{source} can only ever move as {' or '.join(own)}" if 0 < len(own) < 4 else ""
        rule = "; ".join(filter(None, [game.why_no_action(source, target), choices]))
        raise ValueError(f"{chosen.name} is not a move in this game{f': {rule}' if rule else ''}")
    if len(chosen.actions) > 1:
        raise ValueError(f"{chosen.name} has no legal move")
    if why_illegal is None and state is not None:
        why_illegal = functools.partial(game.why_illegal, state)
    reason = f": {why_illegal(chosen.actions[0])}" if why_illegal else ""
    raise ValueError(f"{game.action_names[chosen.actions[0]]} is not legal{reason}")


def read_typed(known: Knowledge, text: str) -> tuple[str, ...]:
    """The moves for what a person typed: one, or all the single moves of a run."""
    names, runs, mask = known.game.action_names, known.run_moves(), known.mask.copy()
    mask[list(runs)] = True
    state = None if known.question else known.state
    action = read_move(known.game, text, mask, state, known.why_illegal)
    return tuple(names[single] for single in runs.get(action) or [action])


class _Mentions:
    """The moves that a reply names, each with a number."""

    def __init__(self, game: Game, mask: Bools, state: Words | None) -> None:
        self._game, self._mask, self._notation = game, mask, notation_of(game.action_names)
        self._found: list[Mention] = []
        self._places: dict[str, str] = {}
        self._spoken: dict[str, list[int]] = {}
        if state is None:
            return
        for pile in game.scene(state).piles:
            top = pile.cards[-1].face if pile.cards else None
            if pile.name[-1:].isdigit() and (pile.code or top is not None):
                self._places[tidy(pile.name)] = tidy(pile.code or NAMES[top or 0])
        for action in mask.nonzero()[0].tolist():
            self._spoken.setdefault(tidy(game.move_text(state, action)), []).append(action)

    def numbered(self, text: str) -> str:
        spoken = any_of(words for words in self._spoken if words in text)
        pattern = f"{spoken}(?! ?[:>+])|{self._notation.pattern(self._places)}"
        if (whole := self.short_form(text)) and (whole.actions or not re.fullmatch(pattern, text)):
            return self._number(whole)
        return _LONE_CARD.sub(self._replace_card, re.sub(pattern, self._replace, text))

    def short_form(self, text: str) -> Mention | None:
        """A move with nothing beside it may leave out the `>`, or all but a card or a place."""
        text = re.sub(r"^(?:PLAY|MOVE) (?:THE )?", "", text.strip(" \n*`_$\"'.!{}[]()"))
        if text in self._spoken:
            return Mention(text, tuple(self._spoken[text]))
        return None if len(text) > 80 else self._notation.whole(text) or self._notation.part(text)

    def _replace(self, found: re.Match[str]) -> str:
        before = found.string[max(0, found.start() - 20) : found.start()]
        if found[0].isalpha() and (
            _BEFORE_A_NOUN.search(before) or _AFTER_A_NOUN.match(found.string, found.end())
        ):
            return found[0]
        if " AND " in found[0] and before.endswith(", ") and before[-4:-2] in NAMES:
            return found[0]  # the end of a list of cards, and no pair
        if found[0] in self._spoken:
            return self._number(Mention(found[0], tuple(self._spoken[found[0]])))
        mention = self._notation.mention(found, self._places)
        if not (mention.actions or found["cards"] or found["more"]):
            actions = self._by_cards.get(ends_of(found, self._places), ())
            mention = mention._replace(actions=tuple(dict.fromkeys(actions)))
        if found["source"] and (first := _FIRST_OF_TWO.search(before)):
            also = Mention(f"{first[1]}>{MoveParts.of(mention.name).target}", ())
            return f"{self._number(also)}, {self._number(mention)}"
        return self._number(mention)

    @functools.cached_property
    def _by_cards(self) -> dict[tuple[str, ...], list[int]]:
        """Legal moves by the cards that the game's words for them name, if their names do not."""
        pattern = self._notation.pattern(self._places)
        moves: dict[tuple[str, ...], list[int]] = defaultdict(list)
        for words, actions in self._spoken.items():
            if (found := re.match(pattern, words)) and found["source"]:
                card, origin, target = ends_of(found, self._places)
                pile = tidy(MoveParts.of(self._game.action_names[actions[0]]).target)
                for ends in itertools.product([card], {origin, ""}, {target, pile}):
                    moves[ends] += actions
        return moves

    def _replace_card(self, found: re.Match[str]) -> str:
        """`Play 7H` is a move, unless words that were not understood may say where it goes."""
        verb, card, end = found.groups("")
        mention = self._notation.part(card)
        if mention and (len(mention.actions) == 1 or found[3] is not None):
            return verb + self._number(mention) + end
        return found[0]

    def _number(self, mention: Mention) -> str:
        legal = tuple(action for action in mention.actions if self._mask[action])
        if len(actions := legal or mention.actions) == 1:
            mention = Mention(self._game.action_names[actions[0]], actions)
        self._found.append(mention)
        return f"{OPEN}{len(self._found) - 1}{CLOSE}"

    def within(self, text: str) -> list[Mention]:
        """The different moves in a numbered text, in order."""
        numbers = (int(move[1:-1]) for move in re.findall(MOVE, text))
        return list(dict.fromkeys(self._found[number] for number in numbers))
