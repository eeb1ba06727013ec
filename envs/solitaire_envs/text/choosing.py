"""Which of the moves in a reply is its choice. A wrong guess is worse than asking again."""

import re
from typing import Protocol

from solitaire_envs.game.notation import Mention

# A numbered text has each mention of a move replaced by its number, in brackets of private use.
OPEN, CLOSE = "\ue000", "\ue001"
MOVE = rf"{OPEN}\d+{CLOSE}"
_FILLER = (
    r"(?:[ *`_$\"':<>\[({]|(?:PLAY|PLAYING|MOVE|MOVING|PUT|PLACE|PAIR|REMOVE|TO|THE|WITH|BE|IS)\b)"
    "{0,16}"
)
_CORRECTION = re.compile(
    r"(?:^|(?<=[.!?\n—–(]))[ *_]{0,4}(?:(?:BUT|OH|AH|HM+|WELL|NO),? ){0,2}"
    r"(?:ACTUALLY\b|ON SECOND THOUGHTS?|CORRECTION|SORRY|OOPS|SCRATCH THAT|HOLD ON"
    r"|LET ME RECONSIDER|(?:WAIT|NO)(?= ?[,.!—–-]|$))"
)
_RETRACTION = re.compile(
    r"\b(?:ILLEGAL|INVALID|WRONG|CANNOT|CAN'T|NOT (?:LEGAL|THAT)|SCRATCH|WAIT, NO)\b|N'T WORK"
)
_DOUBT = re.compile(
    r"\?|N'T\b|\b(?:NOT|NEVER|CANNOT|ILLEGAL|INVALID|WRONG|BAD|MISTAKE|WORSE|WEAK|USELESS"
    r"|NO (?:SENSE|POINT|REASON)|COULD|MIGHT|MAYBE|PERHAPS|CONSIDER\w*|ABOUT|IF|OTHERWISE|LATER"
    r"|LAST|PREVIOUS\w*|PLAYED|UNDO|EXAMPLE)\b"
)
_CLAUSE_END = re.compile(r"(?<=\?)|[.,;:!\n(—–]| - |\b(?:BUT|SO|AND|BECAUSE|SINCE|WHICH)\b")
_REJECTED = re.compile(
    rf"(?:\b(?:NOT|NEVER|CANNOT|AVOID|INSTEAD OF|RATHER THAN|NO NEED)|N'T(?: THINK)?|~~(?=\S))"
    rf"{_FILLER}{MOVE}|{MOVE}[ *`]{{1,4}}IS(?: NOT|N'T| ILLEGAL)\b"
)
_REASON = re.compile(r"\b(?:BECAUSE|SINCE|WHICH|SO THAT)\b[^.,;\n]*")
_LINE = r"[\s*_:`]{0,20}(?:(?<=```)[A-Z]+\n)?(.{0,500})"
_FINAL = (
    r"\\BOXED ?\{([^{}]*)",
    r"<(?:ANSWER|MOVE|ACTION)>([^<]*)",
    rf"\bFINAL (?:ANSWER|MOVE|CHOICE)[ *_\"]{{0,4}}(?::|IS\b|\n){_LINE}",
)
_LABELLED = re.compile(
    r"(?:^|[.!{,]|\b(?:MY|THE|BEST|CHOSEN|RECOMMENDED))[ *_#\"']{0,8}"
    rf"(?:ANSWER|MOVE|ACTION|CHOICE|DECISION)[ *_\"']{{0,4}}[:\n](?={_LINE})",
    re.MULTILINE,
)
_AS_ASKED = re.compile(r"^[ *_#]{0,8}MOVE[ *_]{0,4}:", re.MULTILINE)
_LEADING = re.compile(rf"(?:\W|\d\.){{0,8}}?(?:(?:MOVE:|I(?:'LL| WILL)?) )?{_FILLER}{MOVE}")
_NOT_NOW = re.compile(
    r"\b(?:THEN|LATER|AFTERWARDS?|AFTER TH(?:AT|IS)|IF|OTHERWISE|ONCE|NEXT(?! MOVE)"
    r"|ALTERNATIVE(?:LY)?|SECOND.BEST|N?EITHER|DON'T THINK)\b"
)
_CHOSEN = re.compile(
    r"(?:\bI(?:'LL|'D| WILL| SHALL| WOULD)? (?:GO|CHOOSE|PICK|SELECT|PLAY|MOVE|RECOMMEND|MEANT)"
    r"|\bI(?:'LL| WILL)|\bLET'S|\b(?:BEST|ANSWER|MOVE|ACTION|CHOICE|DECISION) IS"
    rf"|\b(?:SO|THEREFORE|THUS),?(?={_FILLER}{MOVE}[ *`]{{0,4}}(?:$|[,;(]|TO\b|SINCE|BECAUSE)))"
    rf"{_FILLER}(?P<move>{MOVE})"
    rf"(?![ *`]{{0,4}}(?:,? ?(?:OR|AND|THEN)\b.{{0,20}}{MOVE}|LATER|NEXT|IF|AFTER|ONLY|WHEN))"
    rf"|(?P<best>{MOVE})[ *`]{{1,4}}IS (?:\w+LY )?(?:THE )?(?:BEST|BETTER|STRONGER|STRONGEST)\b"
    r"(?! (?:LEFT|KEPT|SAVED|AVOIDED))"
)
_ALONE = re.compile(rf"[\W_]*?(?:(?:PLAY|MOVE)\b\W*?)?({MOVE})[^\w{OPEN}]*_*")


class NoMoveError(ValueError):
    """A text has nothing that looks like a move."""


class Mentions(Protocol):
    def within(self, text: str) -> list[Mention]: ...

    def short_form(self, text: str) -> Mention | None: ...


def choose(text: str, mentions: Mentions, is_cut_off: bool) -> Mention:
    """The move that a numbered text chooses, or a ValueError that says why there is none."""
    text = _REJECTED.sub(" NOT THAT ", text)
    thoughts = _last_thoughts(text)
    answer = _answer(thoughts, mentions)
    if answer is None and is_cut_off and not _ALONE.fullmatch(text):
        raise ValueError("the reply ran out of tokens before it gave its move")
    if answer is None:
        readings = [_last_line(thoughts), _stated_choice(thoughts)]
        readings += [_asserted(part) for part in (text, _REASON.sub("", text))]
        readings.append(_in_bold(text) if _asserted(thoughts) else "")
    elif _LEADING.match(answer):
        text, readings = answer, [answer, _first_sentence(answer), _REASON.sub("", answer)]
    elif short := mentions.short_form(answer) or mentions.short_form(_first_sentence(answer)):
        return short
    else:
        text, readings = answer, [_stated_choice(answer)]
    for reading in readings if thoughts else ():
        if len(moves := mentions.within(reading)) == 1:
            return moves[0]
    names = [mention.name for mention in mentions.within(text)]
    if len(names) > 1:
        listed = ", ".join([*names[:4], "..."] if len(names) > 4 else names)
        raise ValueError(f"the reply names several moves ({listed}) and does not choose one")
    if names:
        raise ValueError(f"the reply mentions {names[0]} and does not clearly choose it")
    raise NoMoveError("the reply names no move")


def _last_thoughts(text: str) -> str:
    """What follows the last change of mind. One that names no move counts only if it retracts."""
    end = len(text)
    for correction in reversed(list(_CORRECTION.finditer(text))):
        rest = text[correction.end() : end]
        if OPEN in rest or _AS_ASKED.search(rest):
            return text[correction.end() :]
        if _RETRACTION.search(correction[0] + rest) and OPEN in text[: correction.start()]:
            return ""
        end = correction.start()
    return text


def _answer(text: str, mentions: Mentions) -> str | None:
    """The last thing that is marked as the answer, even if it is no move."""
    answers = [found.span(1) for pattern in _FINAL for found in re.finditer(pattern, text)]
    last_move, last_final = text.rfind(OPEN), max((end for _, end in answers), default=0)
    labelled = []
    for label in _LABELLED.finditer(text):
        line = label[1]
        is_last_word = _AS_ASKED.match(label[0]) and line and last_move < label.end(1)
        is_move = _LEADING.match(line) or mentions.short_form(_first_sentence(line))
        lead_in = re.split(r'[.!?\n"]', text[max(0, label.start() - 60) : label.end() - 1])[-1]
        is_aside = _NOT_NOW.search(lead_in)
        if label.start() >= last_final and (is_move or is_last_word) and not is_aside:
            labelled.append(label)
    if len(labelled) > 1 and all(_AS_ASKED.match(label[0]) for label in labelled[-2:]):
        before, last = labelled[-2:]
        if not text[before.end(1) : last.start()].strip():  # a plan, of one move after another
            return f"{before[1]}, {last[1]}"
    return labelled[-1][1] if labelled else text[slice(*max(answers))] if answers else None


def _first_sentence(text: str) -> str:
    return re.split(rf"(?<!^\d)\.|;(?! ?{OPEN})| [-–—] |(?<=\S) ?\(|\", ?\"", text)[0]


def _last_line(text: str) -> str:
    """The last line or sentence, if it is just a move and does not end a list of them."""
    text = re.sub(r"```\w*", "", text)
    *_, before, last = "", "", *re.findall(r"(?:[^.!?\n]|(?<=\d)\.)+\??", text)
    in_a_list = _ALONE.fullmatch(before) or re.match(r" ?[-*•] ", last)
    is_aside = "?" in last or (before.rstrip("* ").endswith(":") and _NOT_NOW.search(before))
    return last if _ALONE.fullmatch(last) and not (in_a_list or is_aside) else ""


def _stated_choice(text: str) -> str:
    """What is chosen for now, and not for later or on some condition."""
    choices = []
    for sentence in re.findall(r"[^.!?\n]+\??", text):
        now, *later = _NOT_NOW.split(sentence)
        if not sentence.endswith("?"):
            found = _CHOSEN.finditer(f"{now} LATER" if later else now)
            choices += [each["move"] or each["best"] for each in found]
    return " ".join(choices)


def _asserted(text: str) -> str:
    """`text`, unless it mentions moves only to doubt them."""
    is_sure = (OPEN in clause and not _DOUBT.search(clause) for clause in _CLAUSE_END.split(text))
    return text if any(is_sure) else ""


def _in_bold(text: str) -> str:
    """A sentence that stresses one move chooses it, but a list's headings do not."""
    sentences = re.findall(r"[^.!\n]+", re.sub(r"(?m)^ ?(?:[-*•]|\d+\.) .*", "", text))
    bold = (re.findall(r"\*\*([^*]{1,80})\*\*", _asserted(each)) for each in sentences)
    return " ".join(words for each in bold for words in each)
