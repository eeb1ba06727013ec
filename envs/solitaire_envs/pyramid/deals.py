"""Other programs' ways of writing Pyramid deals."""

from solitaire_envs.deals.formats import pysol_board, pysol_seeds
from solitaire_envs.deals.piles import Opening

# The rows take the place of columns. PySol deals them from the apex, as we do.
FORMATS = (pysol_board(Opening((1, 2, 3, 4, 5, 6, 7))), pysol_seeds(list))
