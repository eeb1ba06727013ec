"""Other programs' ways of writing Golf deals."""

from solitaire_envs.deals.formats import pysol_board, pysol_seeds, solvitaire
from solitaire_envs.deals.piles import Opening

OPENING = Opening((5,) * 7, waste=1)
FORMATS = (pysol_board(OPENING), solvitaire(OPENING), pysol_seeds(OPENING.by_rows))
