"""Hints are the agent's own game, and win chances are what its play really gives."""

from itertools import islice
from math import comb

import numpy as np
import pytest

from solitaire_agents import analyse_position, make_agent, on_table
from solitaire_agents.network.player import NetworkAgent
from solitaire_agents.planning.adviser import Adviser
from solitaire_agents.planning.verdicts import Verdicts
from solitaire_envs import card_name
from solitaire_envs.game import STATUS, WON
from solitaire_envs.game.knowledge import Knowledge
from solitaire_envs.game.typed_position import read_position
from tests.envs.test_positions import KLONDIKE, dealt, pyramid
from tests.support import game_of, make, play

DECK = [card_name(card) for card in range(52)]


def adviser_for(agent, known, **options):
    return Adviser("it", make_agent(agent, known.game, 3, **options), 3)


def follow(ask, known, most=1500):
    """Make each top hint, now whole and now move by move, and sometimes ask twice."""
    while not known.is_over and (hints := ask(known).hints):
        moves = hints[0].moves
        if len(known.moves) % 3 == 0:
            assert ask(known).hints[0].moves == moves
        known = known.after(moves[: None if len(known.moves) % 2 else 1])
        assert len(known.moves) < most
    return known


@pytest.mark.parametrize(
    ("name", "agent", "deal", "options"),
    [
        ("FreeCell-v0", "policy", "ms1", {}),
        ("FreeCell-v0", "solver", "ms1", {}),
        ("Klondike-v0", "policy", 2, {}),
        ("Klondike-v0", "heuristic", 3, {"passes": 3}),
        ("Klondike-v0", "solver", 0, {"thoughtful": True}),
        ("KlondikeForward-v0", "policy", 3, {}),
        ("SpiderOneSuit-v0", "policy", 1, {}),
        ("Golf-v0", "random", 0, {}),
        ("Pyramid-v0", "policy", 0, {}),
        ("Crossword-v0", "optimal", 0, {}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_following_hints_plays_the_agents_own_game(name, agent, deal, options):
    env = make(name, **options)
    won, actions = play(make_agent(agent, env, 3), env, deal)
    game = env.unwrapped.game
    start = Knowledge(game, game.deal_state(deal))
    adviser = adviser_for(agent, start)
    end = follow(adviser.hint, start)
    assert (list(end.actions), end.state[STATUS] == WON) == (actions, won)
    assert follow(adviser.move, start.after(end.moves[:9])).moves == end.moves  # after undoing


@pytest.mark.parametrize("asks_the_solver", [False, True])
def test_hints_make_progress_after_the_players_own_moves(asks_the_solver):
    start = dealt("FreeCell-v0", 5, 0)
    ask = Verdicts().answer if asks_the_solver else adviser_for("policy", start).hint
    known = start.after(ask(start).hints[0].moves)
    own = next(move for move in known.legal_moves() if move != ask(known).hints[0].moves[0])
    assert follow(ask, known.after([own]), 500).state[STATUS] == WON


def test_hints_are_in_a_persons_words():
    known = dealt("Klondike-v0", 0, 0)
    adviser = adviser_for("policy", known)
    first = adviser.hint(known)
    assert "looks through the stock first" in first.text and first.hints[0].share is None
    later = known.after(["draw"] * 10)
    assert "looks through" not in adviser.hint(later).text
    said = set()

    def ask(known):
        advice = adviser.hint(known)
        said.update((hint.moves, hint.words) for hint in advice.hints)
        return advice

    follow(ask, later)
    moves, words = min(pair for pair in said if pair[1].startswith("draw twice, then"))
    assert moves[:2] == ("draw", "draw") and words.split()[3] == moves[2][:2]


class Stubborn:
    def __init__(self, action, probability):
        self.action, self.probability = action, probability

    def reset(self):
        pass

    def act(self, observation, mask):
        return self.action

    def probabilities(self, observation, mask):
        return np.full(len(mask), self.probability)


def test_the_top_hint_is_the_move_whatever_the_probabilities_say():
    known = dealt("Klondike-v0", 0, 0)
    draw = known.game.action_id("draw")

    def hint(*habits):
        return adviser_for(Stubborn(*habits), known).hint(known)

    scaled = hint(draw, 3.0)
    assert scaled.hints[0].moves == ("draw",) and "scaled" in scaled.text
    assert scaled.hints[0].share == pytest.approx(1 / known.mask.sum())
    assert [each.share for each in hint(draw, np.nan).hints] == [None]
    assert "probabilities failed: ValueError" in hint(draw, "much").text
    assert hint(None, 1.0) == ("it sees no way forward, and would concede.", ())


def test_an_agent_that_goes_round_in_circles_is_said_to():
    known = dealt("Klondike-v0", 0, 0)
    adviser, said = adviser_for(Stubborn(known.game.action_id("draw"), 1.0), known), []
    for _ in range(28):  # a pass takes nine draws, and the first shows new cards
        said.append("circles" in adviser.hint(known).text)
        known = known.after(["draw"])
    assert said.index(True) == 26


@pytest.mark.parametrize("agent", ["policy", "heuristic"])
def test_our_agents_concede_after_one_circle_of_their_own(agent):
    start = dealt("Pyramid-v0", 1, 0, passes=None)
    adviser = adviser_for(agent, start)
    end = follow(adviser.move, start, 200)
    assert adviser.hint(end) == ("it is only going round in circles, and would concede.", ())
    states = [start.after(end.moves[:made]).state.tobytes() for made in range(len(end.moves))]
    assert len(set(states)) == len(states) and end.state.tobytes() in states
    lap = end.moves[states.index(end.state.tobytes()) :]
    assert adviser.move(end.after(lap)).hints  # a circle that the player made does not count


def test_hints_go_on_after_a_card_is_named_instead_of_a_hint():
    known = read_position(game_of("Golf-v0"), golf(["7C"], "waste: ??x46\nstock: ??x5"))
    adviser = adviser_for("policy", known)
    assert adviser.hint(known).hints[0].moves == ("draw",)
    assert adviser.hint(known.after(["=8H"])).hints[0].moves == ("7C>W",)


def test_an_agent_is_given_the_observation_that_it_asks_for():
    known = dealt("Klondike-v0", 0, 0, passes=1)
    size = known.game.with_observation("cards").layout.size

    class Seeing(Stubborn):
        observation = "cards"

        def act(self, observation, mask):
            return int(mask.argmax()) if len(observation) == size else None

    for agent in (Seeing(None, 1.0), on_table(Seeing(None, 1.0), known.game)):
        assert adviser_for(agent, known).hint(known).hints[0].moves == ("AC>F",)


def golf(columns, rest):
    return "".join(f"{n + 1}: {c}\n" for n, c in enumerate([*columns, *[""] * 7][:7])) + rest


def all_but(*cards):
    return " ".join(card for card in DECK if card not in cards)


def assert_near(rated, chance):
    error = (chance * (1 - chance) / rated.games) ** 0.5
    assert abs(rated.win_rate.value - chance) <= 3.3 * error, rated


def test_chances_average_over_an_unknown_waste():
    """Five of 50 cards are drawn, and any of eight sixes and eights wins."""
    game, text = game_of("Golf-v0"), golf(["7C"], "waste: ??x45 5H\nstock: ??x5")
    chance = 1 - comb(42, 5) / comb(50, 5)
    assert_near(analyse_position(game, text, 600)[0], chance)
    singles = [analyse_position(game, text, 1, seed)[0].win_rate.value for seed in range(60)]
    assert abs(np.mean(singles) - chance) < 0.2
    share = Verdicts().answer(read_position(game, text))
    assert not share.hints and abs(int(share.text.split("those: ")[1][:2]) - 100 * chance) < 5


def test_a_lost_position_gets_no_move_and_a_sampled_share_is_never_certain():
    game = game_of("Golf-v0")
    lost = read_position(game, golf(["7C"], "waste: ??x50 2H\nstock:"))
    assert adviser_for("policy", lost).hint(lost) == (
        "No move is left, so this position is lost.",
        (),
    )
    hopeless = read_position(game, golf(["7C ??"], "waste: ??x49 2H\nstock:"))
    assert "0% (95% interval 0% to 1%)" in Verdicts().answer(hopeless).text


def test_the_playing_agent_does_not_learn_the_stock_from_an_unknown_waste(monkeypatch):
    game, seen = game_of("Golf-v0"), []

    def draw(self, observations, masks):
        seen.append(observations.copy())
        return np.full(len(masks), game.action_id("draw"))

    monkeypatch.setattr(NetworkAgent, "act_batch", draw)
    analyse_position(game, golf(["7C"], "waste: ??x47 QH\nstock: ??x3"), 8)
    expected = seen[0][:, game.layout.span("cards.unseen")]
    drawn = seen[1][:, game.layout.span("cards.waste_top")]
    assert (expected.sum(), drawn.sum()) == (16, 8)
    assert (expected & drawn).sum() < 4  # all 8, if it saw the true waste


def test_chances_use_the_known_face_down_cards():
    game = game_of("Golf-v0")
    waste = all_but("9C", "3D", "2C", "8H", "KH")
    [rated] = analyse_position(game, golf(["9C 3D"], f"waste: {waste} KH\nstock: (2C) (8H)"), 50)
    assert (rated.win_rate.value, rated.exact) == (1, True)
    [rated] = analyse_position(game, golf(["9C 3D"], "waste: ??x45 KH\nstock: ?? ?? (2C) (8H)"), 50)
    assert rated.win_rate.value == 1
    gone, last_pass = all_but("6H", "7H", "5C", "8C", "KS"), game_of("Pyramid-v0", passes=1)
    text = pyramid(["6H"], f"\nstock: KS ?? ?? (7H)\nfoundation: {gone}")
    for state in islice(read_position(last_pass, text).samples(np.random.default_rng(0)), 20):
        assert DECK[last_pass.piles_of(state).named["stock"].cards[-1]] == "7H"


@pytest.mark.parametrize("far", ["7C", "3C"])
def test_a_win_that_known_cards_ensure_is_certain_while_others_are_unknown(far):
    """After the draw, the card that does not fit on `far` must go first."""
    game = game_of("Golf-v0")
    text = golf(["6S", "4S"], f"waste: ??x45 KH\nstock: (5H) ({far}) ?? ??")
    [rated] = analyse_position(game, text, 8)
    assert (rated.win_rate.value, rated.exact) == (1, True)
    position = read_position(game, text)
    assert "is told of the face-down cards" in adviser_for("policy", position).hint(position).text
    unsure = golf(["6S", "4S"], "waste: ??x45 KH\nstock: (5H) (KC) ?? ??")
    [rated] = analyse_position(game, unsure, 8)
    assert rated.win_rate.value < 1 and not rated.exact
    assert not read_position(game, text.replace(f"(5H) ({far})", "?? ??")).knows_face_down_cards


@pytest.mark.parametrize(("name", "moves"), [("Klondike-v0", 0), ("Golf-v0", 2)])
def test_chances_are_those_of_plain_playouts(name, moves):
    """On the same sampled states, the counts must be equal."""
    known, env = dealt(name, 0, moves), make(name)
    text, agent = known.position_text(), make_agent("policy", env)
    states = read_position(known.game, text).samples(np.random.default_rng(0))
    states = [next(states) for _ in range(20)]
    rated = analyse_position(env, text, 20)
    for move, rate, *_ in rated:
        wins = 0
        for state in states:
            env.reset(options={"state": state})
            agent.reset()
            action, over = known.game.action_id(move), False
            while action is not None and not over:
                observation, _, over, _, info = env.step(action)
                action = agent.act(observation, env.unwrapped.action_masks())
            wins += info["is_success"]
        assert rate.value == wins / 20
    assert 0 < rated[0].win_rate.value < 1


def test_the_searchs_hints_say_whose_chances_they_give():
    known = dealt("Golf-v0", 0, 0)
    advice = Adviser("search", make_agent("heuristic", known.game), 0, "search").hint(known)
    assert "assume that policy plays on" in advice.text
    assert advice.hints[0].moves == adviser_for("heuristic", known).move(known).hints[0].moves
    assert all(hint.interval[0] <= hint.share <= hint.interval[1] for hint in advice.hints)


def test_no_hint_uses_a_card_that_the_player_has_not_seen():
    text = dealt("Pyramid-v0", 0, 0).position_text().partition("stock:")[0] + "stock: ??x24"
    for seed in range(8):
        known = read_position(game_of("Pyramid-v0"), text, seed)
        advice = adviser_for("policy", known).hint(known)
        said = " ".join(hint.words for hint in advice.hints)
        assert said and not any(DECK[card] in said for card in known.unnamed)


def test_hints_ask_for_a_card_rather_than_go_round_in_circles():
    gone = all_but("2C", "3C", "JC", "TC", "KS", "6C", "7C")
    text = pyramid(["KS", "?? ??"], f"\nstock: 6C 2C 3C 7C\nfoundation: {gone}")
    known = read_position(game_of("Pyramid-v0", passes=None), text)
    adviser = adviser_for("policy", known)
    end = follow(adviser.hint, known, 10)
    assert not end.is_over and "row 2, card 1" in adviser.hint(end).text


@pytest.mark.parametrize("stock", ["", "\nstock: AH 3H 4H 6H 7H 8H 9H JH AS 2S 3S 4S 6S 7S 9S"])
def test_someone_at_a_real_table_is_advised_to_the_end(stock):
    known = read_position(game_of("Klondike-v0"), KLONDIKE + stock)
    adviser = adviser_for("policy", known)
    assert "looks through the stock" in adviser.hint(known).text
    while not known.is_over and len(known.moves) < 600:
        if known.question and known.question.required:
            assert adviser.hint(known).text.startswith("First say which card")
            known = known.after(["=?"])
        elif hints := adviser.hint(known).hints:
            known = known.after(hints[0].moves)
        else:
            assert "would concede" in adviser.hint(known).text
            break
    assert 20 < len(known.moves) < 600
