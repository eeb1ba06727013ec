"""Each card beside its relatives, for the critic of PPO and DQN."""

from solitaire_agents.games.klondike import board, features
from solitaire_agents.games.klondike.board import BASES, DEPTH, FACE_UP, FOUNDATION, INDEX_OF, TALON
from solitaire_agents.games.klondike.features import status
from solitaire_agents.games.klondike.simulator import SURVEY
from solitaire_envs.arrays import Floats, Words
from solitaire_envs.card_sets import children, next_up
from solitaire_envs.compiled import kernel

# A card's features: eight statuses for itself and for each kind of relative, then eight of its own.
_ITSELF, _TWIN, _PARENTS, _CHILDREN, _BELOW, _ABOVE, _DETAILS, CARD_FEATURES = range(0, 64, 8)


@kernel
def describe_cards(node: Words, world: Words, out: Floats) -> None:
    survey = world[SURVEY:]
    now, again = board.reach_at(survey, node[board.WASTE])
    planes = features.status_planes(node, world, node[BASES], now | again)
    free, ready = board.free_cards(node[FACE_UP], node[BASES])[0], next_up(node[FOUNDATION])
    fits = children(free)
    for card in range(52):
        row = out[card]
        row[_ITSELF + status(planes, card)] = row[_TWIN + status(planes, card ^ 3)] = 1.0
        row[_BELOW + status(planes, card - 4)] = row[_ABOVE + status(planes, card + 4)] = 1.0
        for suit in (1, 2):
            row[_PARENTS + status(planes, (card ^ suit) + 4)] += 0.5
            row[_CHILDREN + status(planes, (card ^ suit) - 4)] += 0.5
        in_talon = (node[TALON] >> card) & 1
        row[_DETAILS] = ((node[BASES] >> card) & 1) * world[DEPTH + card] / 3
        row[_DETAILS + 1], row[_DETAILS + 2] = (free >> card) & 1, (fits >> card) & 1
        row[_DETAILS + 3], row[_DETAILS + 4] = (ready >> card) & 1, ((ready << 4) >> card) & 1
        row[_DETAILS + 5] = (card >> 2) / 12
        row[_DETAILS + 6] = in_talon * survey[INDEX_OF + card] / 12
        row[_DETAILS + 7] = in_talon * (survey[INDEX_OF + card] % 3 == 0)
