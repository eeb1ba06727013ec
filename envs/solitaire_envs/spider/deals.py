"""Other programs' ways of writing Spider deals."""

from solitaire_envs.deals.formats import pysol_board, pysol_seeds, solvitaire
from solitaire_envs.deals.piles import Opening

OPENING = Opening((6, 6, 6, 6, 5, 5, 5, 5, 5, 5), deals_rows=True)


def _from_pysol(pack: list[int]) -> list[int]:
    """PySol deals four rows, a card to every third column, and then the face-up row."""
    columns = [pack[column:40:10] for column in range(10)]
    for column, card in zip([*columns[::3], *columns], pack[40:54], strict=True):
        column.append(card)
    return OPENING.join(columns, [], pack[54:])


FORMATS = (
    pysol_board(OPENING, face_down=True),
    solvitaire(OPENING, face_down=True),
    pysol_seeds(_from_pysol),
)
