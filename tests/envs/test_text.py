"""Games as text: what a model reads, and how its replies are read."""

import re

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from solitaire_envs import as_text, with_mask
from solitaire_envs.cards import NAMES, with_symbols
from tests.support import GAMES, make, make_vec, pick

# 7H>8S, 7H>8C, AC>F, TD>JS and draw are legal.
POSITION = """column 1: 7H
column 2: ?? 8S
column 3: ?? ?? AC
column 4: ?? ?? ?? 8C
column 5: ?? ?? ?? ?? TD
column 6: ?? ?? ?? ?? ?? JS
column 7: ?? ?? ?? ?? ?? ?? 5C"""


@pytest.fixture
def env():
    env = as_text(make("Klondike-v0"))
    env.reset(seed=0, options={"position": POSITION})
    return env


@pytest.mark.parametrize(
    "reply",
    [
        *("7H>8S", "7h 8s", "7h-8s", "7♥ → 8♠", "7♥️ ➡️ 8♠️", "7H &gt; 8S", r"7H \> 8S", "7H => 8S"),
        *("I'll play `7h -> 8s`.", "**7H** to **8S**", "__7H>8S__", "```\n7H>8S\n```", "> 7H>8S"),
        *(r"\boxed{7H>8S}", r"$\boxed{\text{7H} \rightarrow \text{8S}}$", r"\boxed{7h 8s}"),
        *(r"$7\heartsuit \to 8\spadesuit$", "7H\u00a0>\u00a08S", "7H\uff1e8S"),
        "Move the seven of hearts onto the eight of spades.",
        "Move 7H from column 1 to 8S in column 2",
        "7H to column 2",
        '{"thought": "AC>F is tempting", "move": "7H>8S"}',
        "<think>AC>F? Or draw.</think>7H>8S",
        "AC>F? Or draw.</think>\n7H>8S",
        "AC>F or TD>JS would do. <answer>7H>8S</answer>",
        "Options:\n- AC>F\n- TD>JS\n- 7H>8S\n\n**Move:** 7H>8S",
        "AC>F is fine, and so is TD>JS.\n\n### Final answer\n7H>8S",
        "Final answer: 7H>8S. Next I will play AC>F.",
        "Move: 7H>8S (and AC>F afterwards)",
        "I could play AC>F, or draw.\n\n7H>8S",
        "I could play AC>F, or draw. 7H>8S",
        "AC>F looks tempting, but I'll play 7H>8S.",
        "I'll play 7H>8S. Next I'll play AC>F.",
        "7H>8S, not AC>F",
        "Instead of AC>F, 7H>8S",
        "Move: AC>F\nWait, that can come later. 7H>8S",
        "7H>8S because there is no reason to draw yet",
        "This deal is hard, as ever. The way forward is 7H>8S",
        "AC>F is possible, as is TD>JS, but 7H>8S is best",
        "Of AC>F and 7H>8S, my pick would be **7H>8S** here.",
        "7H>8S. Yes, 7♥ onto 8♠.",
        "Move: 7H>8S\n\nAfter that, the best move is AC>F.",
        "Move: 7H>8S\n\nAC>F can wait, and so can TD>JS.",
        "Move: 7H>8S\nReason for the move: better than AC>F",
        "Move: 7H>8S\nSecond best move: AC>F\nIf not, my move: draw",
        "Move: 7H>8S\n\nSorry for the earlier mistake!",
        "7H>8S is actually better than AC>F",
        "I'd play 7H>8S, so AC>F comes next.",
        "I'll play 7H>8S. If nothing turns up, I will draw.",
        "I'll play AC>F. No, sorry: 7H>8S.",
        "Final answer: AC>F\n\nMove: 7H>8S",
        "Move: AC>F\nSorry, I meant 7H>8S.",
        "Leave the draw pile alone. The red 7H on column 1 to the black 8S.",
        "[THINK]draw?[/THINK]7H>8S",
    ],
)
def test_a_move_is_found_however_it_is_written(env, reply):
    assert env.step(reply)[4]["move"] == "7H>8S"


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        *[(text, "AC>F") for text in ("AC to F", "A♣ to the foundation", "ac", "Play AC.")],
        *[(text, "TD>JS") for text in ("10D>JS", "10♦ on J♠", "the 10 of diamonds onto JS")],
        *[(text, "draw") for text in ("Draw.", "I will draw a card", r"Not AC>F: \boxed{draw}")],
    ],
)
def test_other_moves(env, reply, move):
    assert env.step(reply)[4]["move"] == move


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("", "no move"),
        ("What a hard game this is, with the 7H there.", "no move"),
        ("I can't play 7H>8S", "no move"),
        ("7H>8S looks good. Final answer: pass", "no move"),
        ("<think>7H>8S, or perhaps", "before its thinking ends"),
        ("7H>8S or AC>F", "several"),
        ("I'll play 7H>8S or AC>F", "several"),
        ("7H>8S, AC>F", "several"),
        ("Move 5C and AC to F", "several"),
        ("7H>8S\nAC>F", "several"),
        ("1. 7H>8S\n2. AC>F", "several"),
        ("- 7H>8S frees a column\n- AC>F", "several"),
        ("Legal moves: 7H>8S, AC>F, draw", "several"),
        (r"\boxed{7H>8S, AC>F}", "several"),
        ("I could draw, or play 7H>8S", "several"),
        ("Play AC>F now. After that I'll draw.", "several"),
        ("Move: 7H>8S\nMove: AC>F\nMove: draw", "several"),
        *[(text, "clearly") for text in ("AC>F is a bad idea.", "Should I play AC>F?")],
        *[(text, "clearly") for text in ("I could draw", "Move: AC>F\nWait, that is wrong.")],
        *[(text, "no move") for text in ("AC>F works.\nMove: none", "This is draw 3 Klondike")],
        ("Neither AC>F nor draw is best", "several"),
        ("Move: 7H>8S>JS", "not a move"),
        ("7H", "Say which: 7H>8C or 7H>8S"),
        ("5C>6H", "not legal: 6H is not the top card"),
        (r"7H>8S is legal. \boxed{5C>6H}", "not legal"),
        ("5C>8C", "alternating colours"),
        ("7H>8S" + " " * 100_000, "100,000 characters"),
    ],
    ids=lambda text: text[:30],
)
def test_a_refused_reply_changes_nothing_and_is_told_why(env, reply, cause):
    before = env.unwrapped.get_state()
    text, reward, terminated, truncated, info = env.step(reply)
    assert cause in text.splitlines()[0] and cause in info["refusal"]
    assert (reward, terminated, truncated, info["illegal_action"]) == (0, False, False, True)
    assert (env.unwrapped.get_state() == before).all()
    assert not env.step("draw")[4]["illegal_action"]


@pytest.mark.parametrize(
    ("name", "reply", "move"),
    [
        ("FreeCell", "A♣ → ♣ foundation", "AC>F"),
        ("Spider", "Move the 10♥ from column 7 to column 2", "c7>c2:1"),
        ("Spider", "10♥ onto J♦", "c7>c2:1"),
        ("Spider", "Move the K♣ from column 7 to column 2", ""),
        ("Spider", "Move 2 cards from column 7 to column 2", ""),
        ("Spider", "c7>c2 (2 cards)", ""),
        ("Spider", "That's a tough deal! Let me deal with each column.", ""),
        ("Golf", "I could draw, but I'll play the queen of spades.", "QS>W"),
        ("Pyramid", "Remove 6♣ & 7♠", "6C+7S"),
        ("Pyramid", "Row 7 has 9D, 6C, QH and AS.", ""),
        ("Crossword", "Place the 4♠ on c3", "S>c3"),
        ("Crossword", "It's on c3 that I want a reserve card", ""),
    ],
)
def test_each_games_own_ways_of_speaking(name, reply, move):
    env = as_text(make(f"{name}-v0"))
    env.reset(options={"deal": 3})
    if name == "Golf":
        env.step("draw")
    assert env.step(reply)[4]["move"] == move


@pytest.mark.parametrize("piece", ["7H>", "7H ", "*", "\n", "not ", "7H>8S ", "\\boxed{", "Move: "])
def test_the_longest_replies_are_read(env, piece):
    assert env.step(piece * (99_000 // len(piece)) + "\n\\boxed{draw}")[4]["move"] == "draw"


@pytest.mark.parametrize("name", GAMES)
def test_text_plays_the_same_game_as_numbers(name):
    plain, text, rng = make(name), as_text(make(name)), np.random.default_rng(0)
    game, mask = plain.unwrapped.game, plain.reset(seed=3)[1]["action_mask"]
    shown, info = text.reset(seed=3)
    assert game.rules_text in shown and game.notation in shown
    for step in range(60):
        assert info["legal_moves"] == [game.action_name(a) for a in mask.nonzero()[0]]
        assert shown.endswith(", ".join(info["legal_moves"]))
        action = int(pick(mask, rng))
        spoken = game.move_text(plain.unwrapped.get_state(), action)
        name = game.action_name(action)
        reply = [f"I'll play `{name.lower()}`.", with_symbols(spoken), f"Move: {name}"][step % 3]
        observation, *outcome, plain_info = plain.step(action)
        shown, *text_outcome, info = text.step(reply)
        assert (info["move"], text_outcome) == (name, outcome), reply
        assert shown.startswith(str(game.board(observation)))
        mask = plain_info["action_mask"]
        if outcome[1]:
            assert info["legal_moves"] == [] and shown.endswith(("lost.", "won."))
            break


@pytest.mark.parametrize("observation", ["full", "cards", "visible"])
@pytest.mark.parametrize("name", GAMES)
def test_the_text_is_the_same_wherever_the_unseen_cards_lie(name, observation):
    env, game = as_text(make(name, observation=observation)), make(name).unwrapped.game
    twins = [game.sample_state(game.observe(game.deal_state(1))[0], seed) for seed in (0, 1)]
    assert len({env.reset(options={"state": twin})[0] for twin in twins}) == 1


def test_visible_forgets_the_waste_and_the_others_do_not():
    def cards_named(observation):
        env = as_text(make("Klondike-v0", observation=observation), legal_moves=False)
        env.reset(seed=0)
        text = [env.step("draw")[0] for _ in range(4)][-1]
        assert "Legal moves" not in text
        return len(set(re.findall(r"\w+", text)) & set(NAMES))

    assert list(map(cards_named, ["full", "cards", "visible"])) == [7 + 12, 7 + 12, 7 + 3]


def test_refused_replies_count_towards_the_step_limit():
    env = as_text(make("Klondike-v0", max_episode_steps=3))
    env.reset(seed=0)
    assert [env.step(reply)[3] for reply in ("hmm", "draw", "hmm")] == [False, False, True]
    with pytest.raises(gym.error.ResetNeeded):
        env.step("draw")


def test_it_keeps_gymnasiums_contract():
    env = as_text(make("Golf-v0"), legal_moves=False)
    with pytest.warns(UserWarning, match="different from the unwrapped"):
        check_env(env, skip_render_check=True)
    assert "Legal moves" not in gym.make(env.spec).reset(seed=0)[0]
    batch = gym.vector.SyncVectorEnv([lambda: as_text(make("Golf-v0"))] * 2)
    batch.reset(seed=0)
    assert batch.step(("draw", "♥?"))[4]["illegal_action"].tolist() == [False, True]


def test_bad_input(env):
    with pytest.raises(TypeError, match="must be a string"):
        env.step(3)
    with pytest.raises(TypeError, match="one solitaire environment"):
        as_text(make_vec("Golf-v0", 2))
    with pytest.raises(ValueError, match="a wrapper has changed"):
        as_text(with_mask(make("Golf-v0"), "rllib"))
    strict = as_text(make("Golf-v0", strict=True))
    strict.reset(seed=0)
    with pytest.raises(ValueError, match="no move"):
        strict.step("hmm")
