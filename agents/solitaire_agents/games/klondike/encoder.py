"""Klondike as the structured network reads it. Shipped weights depend on every detail here."""

from solitaire_agents.games.klondike import board, features
from solitaire_agents.games.klondike.board import BASES, DEPTH, FACE_UP, FOUNDATION, INDEX_OF, TALON
from solitaire_agents.games.klondike.features import MOVE_FEATURES, POSITION_FEATURES, status
from solitaire_agents.network.encoder import Encoder
from solitaire_envs.arrays import Bytes, Floats, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.klondike import DRAW
from solitaire_envs.klondike.sets import children, next_up

_NODE, _WORLD, _SURVEY, _OUTLOOK, _POSITION = range(5)
# A card's features: eight statuses for itself and for each kind of relative, then eight of its own.
_ITSELF, _TWIN, _PARENTS, _CHILDREN, _BELOW, _ABOVE, _DETAILS, _CARD_FEATURES = range(0, 64, 8)


@inlined
def _read(observation: Bytes, space: Words, position: Words) -> None:
    node, world = space[_NODE], space[_WORLD]
    board.read(observation, node, world)
    board.take_survey(node, world, space[_SURVEY])
    features.describe_position(node, world, space[_SURVEY], space[_OUTLOOK], position)


@kernel
def _encode_moves(
    observations: Bytes, owners: Words, actions: Words, space: Words, out: Words
) -> None:
    for index in range(len(actions)):
        if index == 0 or owners[index] != owners[index - 1]:
            _read(observations[owners[index]], space, space[_POSITION])
        action, row = actions[index], out[index]
        move = board.DRAW if action == DRAW else action // 3 * 2 + (action % 3 > 0)
        features.describe_move(
            space[_NODE], space[_WORLD], space[_SURVEY], space[_OUTLOOK], move, row
        )
        board.copy_words(space[_POSITION], row[MOVE_FEATURES:], POSITION_FEATURES)


@kernel
def _encode_items(observations: Bytes, space: Words, positions: Words, out: Floats) -> None:
    node, world, survey = space[_NODE], space[_WORLD], space[_SURVEY]
    for game in range(len(observations)):
        _read(observations[game], space, positions[game])
        now, again = board.reach_at(survey, node[board.WASTE])
        planes = features.status_planes(node, world, node[BASES], now | again)
        free, ready = board.free_cards(node[FACE_UP], node[BASES])[0], next_up(node[FOUNDATION])
        fits = children(free)
        for card in range(52):
            row = out[game, card]
            row[_ITSELF + status(planes, card)] = row[_TWIN + status(planes, card ^ 3)] = 1.0
            row[_BELOW + status(planes, card - 4)] = row[_ABOVE + status(planes, card + 4)] = 1.0
            for suit in (1, 2):
                row[_PARENTS + status(planes, (card ^ suit) + 4)] += 0.5
                row[_CHILDREN + status(planes, (card ^ suit) - 4)] += 0.5
            in_talon = node[TALON] >> card & 1
            row[_DETAILS] = (node[BASES] >> card & 1) * world[DEPTH + card] / 3
            row[_DETAILS + 1], row[_DETAILS + 2] = free >> card & 1, fits >> card & 1
            row[_DETAILS + 3], row[_DETAILS + 4] = ready >> card & 1, ready << 4 >> card & 1
            row[_DETAILS + 5] = (card >> 2) / 12
            row[_DETAILS + 6] = in_talon * survey[INDEX_OF + card] / 12
            row[_DETAILS + 7] = in_talon * (survey[INDEX_OF + card] % 3 == 0)


ENCODER = Encoder(
    rows=features.ROWS,
    position_rows=features.POSITION_ROWS,
    move_features=MOVE_FEATURES + POSITION_FEATURES,
    position_features=POSITION_FEATURES,
    items=(52, _CARD_FEATURES),
    space=(5, board.WORLD_SIZE),
    move_kernel=_encode_moves,
    item_kernel=_encode_items,
)
