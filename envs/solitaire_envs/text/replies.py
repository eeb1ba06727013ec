"""Finding the one move that a reply chooses. A wrong guess is worse than asking again."""

import functools
import re
from collections.abc import Callable

from solitaire_envs.arrays import Bools, Words
from solitaire_envs.cards import NAMES
from solitaire_envs.game import Game
from solitaire_envs.game.knowledge import Knowledge
from solitaire_envs.game.notation import Mention, any_of, notation_of, tidy
from solitaire_envs.game.wording import MoveParts

MOST_CHARACTERS = 100_000

# Each mention of a move is replaced by its number in brackets that `tidy` never leaves.
_MOVE = r"（\d+）"  # noqa: RUF001
_FILLER = r"(?:[ *`_$\"':>\[(]|(?:PLAY|PLAYING|MOVE|MOVING|PUT|PAIR|TO|THE|WITH|BE|IS)\b){0,16}"
_THINKING = re.compile(r"</(?:think|thinking|reasoning)>|(<think>)", re.IGNORECASE)
_CORRECTION = re.compile(r"\b(?:ACTUALLY|WAIT|ON SECOND THOUGHTS?|CORRECTION)\b")
_REJECTED = re.compile(
    rf"(?:\b(?:NOT|NEVER|CANNOT|AVOID|INSTEAD OF|RATHER THAN|NO NEED)|N['’]T){_FILLER}{_MOVE}"  # noqa: RUF001
    rf"|{_MOVE}[ *`]{{1,4}}IS(?: NOT|N['’]T| ILLEGAL)\b"  # noqa: RUF001
)
_REASON = re.compile(r"\b(?:BECAUSE|SINCE|WHICH|SO THAT)\b[^.,;\n]*")
_FINAL = (
    r"\\BOXED ?\{([^{}]*)",
    r"<(?:ANSWER|MOVE|ACTION)>([^<]*)",
    r"\bFINAL (?:ANSWER|MOVE|CHOICE)[ *_\"]{0,4}(?::|IS\b|\n)[\s*_:`]{0,20}(.*)",
)
_LABELLED = (
    r"(?:^|[.!{,]|\b(?:MY|THE|BEST|CHOSEN))[ *_#\"']{0,8}(?:ANSWER|MOVE|ACTION|CHOICE|DECISION)"
    r"[ *_\"']{0,4}(?::|IS\b|\n)[\s*_:`]{0,20}(.*)"
)
_CHOSEN = re.compile(
    r"(?P<later>\b(?:THEN|NEXT|LATER|AFTERWARDS?|IF),? )?"
    r"(?:\bI(?:['’]LL| WILL| SHALL)? (?:GO|CHOOSE|PICK|SELECT|PLAY|MOVE)|\bI(?:['’]LL| WILL)"  # noqa: RUF001
    rf"|\bLET['’]S|\b(?:SO|THEREFORE|THUS),?){_FILLER}(?P<move>{_MOVE})"  # noqa: RUF001
    rf"(?![ *`]{{0,4}},? ?(?:OR|AND|THEN)\b[^.\n]{{0,20}}{_MOVE})"
    rf"|(?P<best>{_MOVE})[ *`]{{1,4}}IS (?:THE )?(?:BEST|BETTER)\b"
)
_ALONE = re.compile(rf"[\W_]*?(?:(?:PLAY|MOVE)\b\W*?)?({_MOVE})[\W_]*")


class NoMoveError(ValueError):
    """A text has nothing that looks like a move."""


def read_move(
    game: Game,
    reply: str,
    mask: Bools,
    state: Words | None = None,
    why_illegal: Callable[[int], str] | None = None,
) -> int:
    """The legal action that `reply` chooses, or a ValueError that says why there is none.

    With a `state`, piles may go by their names, and a refusal gives the game's reason unless
    `why_illegal` gives another.
    """
    if len(reply) > MOST_CHARACTERS:
        raise ValueError(f"a reply may have {MOST_CHARACTERS:,} characters, not {len(reply):,}")
    marks = list(_THINKING.finditer(reply))
    if marks and marks[-1][1]:
        raise ValueError("the reply stops before its thinking ends, and so names no move")
    mentions = _Mentions(game, mask, state)
    chosen = _choose(mentions.numbered(tidy(reply[marks[-1].end() if marks else 0 :])), mentions)
    legal = [action for action in chosen.actions if mask[action]]
    if len(legal) == 1:
        return legal[0]
    if legal:
        raise ValueError(f"Say which: {' or '.join(game.action_names[a] for a in legal)}")
    if not chosen.actions:
        source, _, target, _ = MoveParts.of(chosen.name)
        own = [name for name in game.action_names if name.startswith(f"{source}>")]
        own = [name for name in own if not name.endswith("-")]  # an action that is never used
        choices = f"{source} can only ever move as {' or '.join(own)}" * (0 < len(own) <= 3)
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
        if whole := self.short_form(text):
            return self._number(whole)
        spoken = any_of(words for words in self._spoken if words in text)
        pattern = f"{spoken}(?! ?[:>+])|{self._notation.pattern(self._places)}"
        return re.sub(pattern, self._replace, text)

    def short_form(self, text: str) -> Mention | None:
        """A move with nothing beside it may leave out the `>`, or all but a card or a place."""
        text = re.sub(r"^(?:PLAY|MOVE) (?:THE )?", "", text.strip(" \n*`_$\"'.!{}[]()"))
        if text in self._spoken:
            return Mention(text, tuple(self._spoken[text]))
        return None if len(text) > 80 else self._notation.whole(text) or self._notation.part(text)

    def _replace(self, found: re.Match[str]) -> str:
        before = found.string[max(0, found.start() - 6) : found.start()]
        if not found["source"] and re.search(r"\b(?:A|THIS|EACH|NEXT|PER) $", before):
            return found[0]  # a noun, as in "this deal"
        if found[0] in self._spoken:
            return self._number(Mention(found[0], tuple(self._spoken[found[0]])))
        return self._number(self._notation.mention(found, self._places))

    def _number(self, mention: Mention) -> str:
        legal = tuple(action for action in mention.actions if self._mask[action])
        if len(actions := legal or mention.actions) == 1:
            mention = Mention(self._game.action_names[actions[0]], actions)
        self._found.append(mention)
        return f"（{len(self._found) - 1}）"  # noqa: RUF001

    def within(self, text: str) -> list[Mention]:
        """The different moves in a numbered text, in order."""
        numbers = (int(move[1:-1]) for move in re.findall(_MOVE, text))
        return list(dict.fromkeys(self._found[number] for number in numbers))


def _choose(text: str, mentions: _Mentions) -> Mention:
    text = _REJECTED.sub(" ", text)
    last_thoughts = _CORRECTION.split(text)[-1]
    text = last_thoughts if mentions.within(last_thoughts) else text
    finals = [found for pattern in _FINAL for found in re.finditer(pattern, text)]
    answers = [
        found[1]
        for found in sorted(finals, key=re.Match.start)
        or re.finditer(_LABELLED, text, re.MULTILINE)
        if finals or mentions.within(found[1]) or mentions.short_form(found[1])
    ]
    if answers:
        text = answers[-1]
        if not mentions.within(text) and (short := mentions.short_form(text)):
            return short
    narrowings = [str, _first_sentence] if answers else [str]
    for narrow in [*narrowings, _last_line, _stated_choice, _without_reasons, _in_bold]:
        if len(moves := mentions.within(narrow(text))) == 1:
            return moves[0]
    if names := [mention.name for mention in mentions.within(text)]:
        listed = ", ".join(names[:4]) + ", ..." * (len(names) > 4)
        raise ValueError(f"the reply names several moves ({listed}) and does not choose one")
    raise NoMoveError("the reply names no move")


def _first_sentence(text: str) -> str:
    return re.split(r"[.;(]|\", ?\"", text)[0]


def _last_line(text: str) -> str:
    """The last line or sentence, if it is just a move and does not end a list of them."""
    *_, before, last = "", "", *re.findall(r"(?:[^.!?\n]|(?<=\d)\.)+", re.sub(r"```\w*", "", text))
    in_a_list = _ALONE.fullmatch(before) or re.match(r" ?[-*•] ", last)
    return last if _ALONE.fullmatch(last) and not in_a_list else ""


def _stated_choice(text: str) -> str:
    choices = (c["move"] or c["best"] for c in _CHOSEN.finditer(text) if not c["later"])
    return " ".join(choices)


def _without_reasons(text: str) -> str:
    return _REASON.sub("", text)


def _in_bold(text: str) -> str:
    return " ".join(re.findall(r"\*\*([^*\n]{1,80})\*\*", text))
