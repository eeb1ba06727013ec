"""Many games stepped in one compiled call. The vector adapters are thin layers over this."""

from solitaire_envs.batch.games import Batch, BatchStep

__all__ = ["Batch", "BatchStep"]
