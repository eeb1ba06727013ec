"""TriPeaks as a user's own game, which docs/adding-a-game.md explains. From this folder:

solitaire-rl check tripeaks:Example/TriPeaks-v0
solitaire-rl play --env tripeaks:Example/TriPeaks-v0
"""

from dataclasses import dataclass

import numpy as np

from solitaire_envs import Field, Game, Kernels, Layout, card_name, register_game
from solitaire_envs.compiled import kernel
from solitaire_envs.game import FORMAT, PLAYING, STATUS, WON
from solitaire_envs.game import card_view as view
from solitaire_envs.render import Card, Label, Pile, Scene

# The state. After its format and status come the waste's top card, the counts of cards left in the
# peaks and in the stock, and the card in each of the 52 places: 28 in the peaks, then the stock.
TOP, IN_PEAKS, IN_STOCK, CARDS = range(2, 6)
STOCK, SIZE, GONE = CARDS + 28, CARDS + 52, -1
DRAW = 52  # any other action plays the card of that number

# The peaks' places, row by row from the top, and the left one of the two places that cover each.
ROW = np.repeat([0, 1, 2, 3], [3, 6, 9, 10])
X = np.r_[1.5:8:3, [1, 2, 4, 5, 7, 8], 0.5:9, 0:10]
COVER = np.array([3, 5, 7, 9, 10, 12, 13, 15, 16, *range(18, 27)])

LAYOUT = Layout(
    Field("face_up", (52,), 28),  # for each card, its place in the peaks plus 1, or 0
    Field("waste", (52,), 2),  # for each card, 1 if it is in the waste, and 2 if on top
    Field("filled", (28,)),  # for each place in the peaks, whether a card is there
)
FACE_UP, WASTE, FILLED = map(LAYOUT.offset, ("face_up", "waste", "filled"))


@kernel
def is_face_up(state, place):
    if state[CARDS + place] == GONE or ROW[place] == 3:
        return state[CARDS + place] != GONE
    return state[CARDS + COVER[place]] == GONE and state[CARDS + COVER[place] + 1] == GONE


@kernel
def start(state, deck):
    for place in range(52):
        state[CARDS + place] = deck[place]
    state[STATUS], state[IN_PEAKS], state[IN_STOCK] = PLAYING, 28, 23
    state[TOP], state[STOCK + 23] = deck[51], GONE


@kernel
def play(state, action):
    if action == DRAW and state[IN_STOCK]:
        state[IN_STOCK] -= 1
        state[TOP], state[STOCK + state[IN_STOCK]] = state[STOCK + state[IN_STOCK]], GONE
    for place in range(28):
        if state[CARDS + place] == action:
            state[TOP], state[CARDS + place] = action, GONE
            state[IN_PEAKS] -= 1
    if state[IN_PEAKS] == 0:
        state[STATUS] = WON


@kernel
def observe(state, observation, mask):
    observation[:], mask[:] = 0, False
    observation[WASTE : WASTE + 52] = 1
    observation[WASTE + state[TOP]] = 2
    for card in state[CARDS:]:
        if card != GONE:
            observation[WASTE + card] = 0
    moves = state[IN_STOCK]
    for place in range(28):
        card = state[CARDS + place]
        observation[FILLED + place] = card != GONE
        if is_face_up(state, place):
            observation[FACE_UP + card] = place + 1
            mask[card] = (card // 4 - state[TOP] // 4) % 13 in (1, 12)
            moves += mask[card]
    mask[DRAW] = state[IN_STOCK] > 0 or moves == 0  # a mask is never empty
    return moves == 0


@kernel
def score(state, index):
    return (28 - state[IN_PEAKS]) / 28


@kernel
def locate(state, in_view, rows, table):
    in_play = 1 << state[TOP]
    for place in range(52):
        card = state[CARDS + place]
        if card != GONE:
            in_play |= 1 << card
        if place < 28 and is_face_up(state, place):
            view.put(rows, card, view.UP, view.IN_ROW, ROW[place], int(X[place]), 0)
    waste = 52 - state[IN_PEAKS] - state[IN_STOCK]
    view.put(rows, state[TOP], view.UP, view.IN_WASTE, 0, waste - 1, 0)
    for card in range(52):
        if not in_view and not (in_play >> card) & 1:
            view.put(rows, card, view.UP, view.IN_WASTE, 0, 0, 1)
    table[view.STOCK_COUNT], table[view.WASTE_COUNT] = state[IN_STOCK], waste
    table[view.DRAW_COUNT], table[view.PASS_COUNT] = 1, 1


PLAYS = [view.Move(card, view.IN_WASTE, 0) for card in range(52)]
DRAWING = view.Move(from_pile=view.IN_STOCK, to_pile=view.IN_WASTE, to_index=0)


@dataclass(frozen=True)
class TriPeaks(Game):
    """Clear the three peaks. A card turns face up when no other card covers it.

    Play a face-up card onto the waste if it is one rank above or below the waste's top card. Aces
    and kings are neighbours. Or draw a card onto the waste. You go through the stock only once.
    """

    layout = LAYOUT
    kernels = Kernels(start, play, observe, score)
    action_names = (*(f"{card_name(card)}>W" for card in range(52)), "draw")
    notation = "7H>W plays the seven of hearts onto the waste."
    card_view = view.CardView(locate, (*PLAYS, DRAWING))

    def blank_state(self):
        state = np.zeros(SIZE, np.int64)
        state[FORMAT] = 1
        return state

    def check_position(self, state):
        cards = [state[TOP], *state[CARDS:][state[CARDS:] != GONE]]
        if len(set(cards) & set(range(52))) != len(cards):
            raise ValueError("the cards must all differ, and run from 0 to 51")
        peaks, stock = state[CARDS:STOCK] != GONE, state[STOCK:] != GONE
        if state[IN_PEAKS] != peaks.sum() or state[IN_STOCK] != stock.sum():
            raise ValueError("the counts do not match the cards")
        if not stock[: state[IN_STOCK]].all() or (state[STATUS] == WON) == peaks.any():
            raise ValueError("the stock has a gap, or the status is wrong")

    def fill_state(self, observation, rng, state):
        face_up, waste, filled = self.views(observation).values()
        state[TOP], state[CARDS:] = waste.argmax(), GONE
        state[CARDS - 1 + face_up[face_up > 0]] = np.flatnonzero(face_up)
        unseen = rng.permutation(np.flatnonzero(face_up + waste == 0))
        face_down = CARDS + np.flatnonzero(filled & (state[CARDS:STOCK] == GONE))
        state[face_down], stock = np.split(unseen, [len(face_down)])
        state[STOCK : STOCK + len(stock)] = stock
        state[IN_PEAKS], state[IN_STOCK] = filled.sum(), len(stock)
        state[STATUS] = PLAYING if filled.any() else WON

    def scene(self, state, last_action=None):
        piles = []
        for place in np.flatnonzero(state[CARDS:STOCK] != GONE):
            face = int(state[CARDS + place]) if is_face_up(state, place) else None
            piles.append(Pile(float(X[place]), 0.42 * int(ROW[place]), (Card(face),)))
        stock = (Card(None),) if state[IN_STOCK] else ()
        piles.append(Pile(4, 2.5, stock, name="stock", code="draw"))
        piles.append(Pile(5, 2.5, (Card(int(state[TOP])),), name="waste", code="W"))
        return Scene(10, 3.8, tuple(piles), (Label(4, 3.6, f"stock {state[IN_STOCK]}"),))


register_game("Example/TriPeaks-v0", f"{__name__}:TriPeaks")
