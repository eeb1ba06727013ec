"""Fair chances of winning: games are played out from samples of what the player does not know."""

import functools
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np

from solitaire_agents.engine.compiling import announced
from solitaire_agents.engine.referee import replay
from solitaire_agents.kit import OnProgress, kit_for
from solitaire_agents.network.catalog import rules_for, shipped_archive
from solitaire_agents.network.player import NetworkAgent
from solitaire_agents.planning.adapter import TableAdapter, on_table
from solitaire_agents.planning.solver import decide
from solitaire_agents.support.estimates import Estimate, wilson
from solitaire_envs import Game
from solitaire_envs.arrays import Bools, Bytes, Words
from solitaire_envs.game import PLAYING, STATUS, WON
from solitaire_envs.game.belief import Belief
from solitaire_envs.game.knowledge import Knowledge
from solitaire_envs.support.checks import whole_number

MOST_SAMPLES = 100_000
_FIRST_ROUND, _MOST_GAMES_AT_ONCE = 8, 1024
_SAMPLES_THAT_SETTLE = 64  # if so many are alike, no card is in doubt
_SAMPLES_OF_A_SURE_WIN = 600
_TRIES_FOR_A_SURE_WIN, _BUDGET_OF_A_TRY = 12, 20_000


class Chance(NamedTuple):
    wins: int
    games: int
    exact: bool = False
    """Whether the solver decided it for all unknown cards, so that this is for the best play."""

    @property
    def estimate(self) -> Estimate:
        return Estimate(*[self.wins / self.games] * 3) if self.exact else wilson(*self[:2])


@functools.lru_cache(8)
def _policy(game: Game) -> tuple[NetworkAgent | None, Game]:
    """The game's `policy`, if it has one for these options, and the rules that it thinks in."""
    with suppress(ValueError):
        archive = shipped_archive("policy", game)
        rules = rules_for(archive, game)
        with announced("the network"):
            return NetworkAgent(archive, rules), rules
    return None, game


def playout_agent(game: Game) -> str:
    """The name of the agent whose play the chances assume."""
    return "policy" if _policy(game.with_observation("full"))[0] else "random"


def is_in_doubt(known: Knowledge) -> bool:
    """Whether the cards could lie in more than one way."""
    samples = islice(known.samples(np.random.default_rng(0)), _SAMPLES_THAT_SETTLE)
    first = next(samples)
    return any((state != first).any() for state in samples)


def win_chances(
    known: Knowledge,
    lines: Sequence[Sequence[int]],
    samples: int,
    seed: int | None = 0,
    on_progress: OnProgress | None = None,
    seconds: float = np.inf,
) -> list[Chance]:
    """How often `playout_agent` wins after each line of moves, on the same sampled states.

    The lines must be legal whatever the unknown cards are. After `seconds`, sampling stops early.
    """
    samples, rng = whole_number("samples", samples, 1, MOST_SAMPLES), np.random.default_rng(seed)
    game, stream, done = known.rules, known.samples(rng), 0
    verdicts = ["unknown"] * len(lines)
    if not is_in_doubt(known):
        # The state itself, since forward moves depend on the moves before, which samples forget.
        budget = kit_for(game).search.exact_budget
        following = [_after(game, known.state, line) for line in lines]
        verdicts = [decide(game, state, budget, on_progress).verdict for state in following]
    elif known.knows_face_down_cards and _knows_the_columns(known):
        # The playouts' agent cannot be told of those cards, and would miss a win that they ensure.
        fillings = list(islice(known.samples(np.random.default_rng(0)), _SAMPLES_OF_A_SURE_WIN))
        verdicts = [
            "winnable" if _surely_wins(game, fillings, line) else "unknown" for line in lines
        ]
    open_lines = [n for n, verdict in enumerate(verdicts) if verdict == "unknown"]
    wins, size = np.zeros(len(lines), np.int64), _FIRST_ROUND
    _policy(game)
    started = time.monotonic()

    def pulse() -> None:
        if on_progress:
            share = max(done / samples, (time.monotonic() - started) / seconds)
            on_progress(round(100 * min(share, 1)), 100)

    while open_lines and size > 0:
        roots = list(islice(stream, min(size, samples - done)))
        states = [_after(game, root, lines[n]) for root in roots for n in open_lines]
        won = _play_out(known, states, rng, pulse)
        wins[open_lines] += np.reshape(won, (len(roots), -1)).sum(axis=0)
        done += len(roots)
        in_time = done * (seconds / max(time.monotonic() - started, 1e-6) - 1)
        most = max(1, _MOST_GAMES_AT_ONCE // len(open_lines))
        size = int(min(samples - done, 4 * done, most, in_time))
    return [
        Chance(int(wins[n]), done)
        if verdict == "unknown"
        else Chance((done or samples) * (verdict == "winnable"), done or samples, exact=True)
        for n, verdict in enumerate(verdicts)
    ]


def _knows_the_columns(known: Knowledge) -> bool:
    """If not, no one line can be sure to clear them."""
    samples = islice(known.samples(np.random.default_rng(0)), _SAMPLES_THAT_SETTLE)
    columns = (known.rules.piles_of(state).columns for state in samples)
    first = next(columns)
    return all(each == first for each in columns)


def _surely_wins(game: Game, fillings: list[Words], line: Sequence[int]) -> bool:
    """Whether the solver finds one way to go on from `line` that wins in all the `fillings`."""
    trial = fillings[0]
    for _ in range(_TRIES_FOR_A_SURE_WIN):
        verdict, actions, _ = decide(game, _after(game, trial, line), _BUDGET_OF_A_TRY)
        if verdict != "winnable":
            return False
        lost = (each for each in fillings if replay(game, each.copy(), [*line, *actions]) != WON)
        if (failure := next(lost, None)) is None:
            return True
        trial = failure
    return False


def _after(game: Game, state: Words, line: Sequence[int]) -> Words:
    state = state.copy()
    for action in line:
        game.kernels.play(state, action)
    return state


def _play_out(
    known: Knowledge, states: list[Words], rng: np.random.Generator, pulse: Callable[[], None]
) -> list[bool]:
    """Whether each game is won. The agent makes the moves that it would in an environment."""
    (agent, rules), forgotten = _policy(known.rules), known.forgotten
    if agent is None:
        return _play_in_step(rules, lambda _, masks: _at_random(masks, rng), states, pulse)
    adapter = on_table(agent, known.rules) if rules != known.rules else None
    if isinstance(adapter, TableAdapter):
        shown = [adapter.play_opening(state, forgotten) for state in states]
        forgotten = frozenset() if all(shown) else forgotten
    states, unnamed = [rules.adopt(state) for state in states], known.unnamed
    if not forgotten:
        return _play_in_step(rules, agent.act_batch, states, pulse, repeats_itself=True)
    beliefs = [Belief(rules, state, unnamed, rng) for state in states]
    return _play_in_step(rules, agent.act_batch, states, pulse, beliefs, repeats_itself=True)


def _at_random(masks: Bools, rng: np.random.Generator) -> Words:
    return (masks + rng.random(masks.shape)).argmax(axis=1)  # type: ignore[no-any-return]


def _play_in_step(
    game: Game,
    act: Callable[[Bytes, Bools], Words],
    states: list[Words],
    pulse: Callable[[], None],
    beliefs: Sequence[Belief] = (),
    repeats_itself: bool = False,
) -> list[bool]:
    """If `act` repeats itself, a game that meets an earlier state just takes that game's result."""
    observations = np.empty((len(states), game.layout.size), np.uint8)
    masks = np.empty((len(states), len(game.action_names)), np.bool_)
    rows, spare_mask = list(zip(observations, masks, strict=True)), masks[0].copy()
    play, observe, live = game.kernels.play, game.kernels.observe, list(range(len(states)))
    first_at, follows = dict[int, int](), live.copy()
    for _ in range(game.step_limit):
        going = list[int]()
        for index in live:
            state, row = states[index], rows[len(going)]
            if repeats_itself and (not beliefs or beliefs[index].state is state):
                if (key := hash(state.tobytes())) in first_at:
                    follows[index] = first_at[key]
                    continue
                first_at[key] = index
            if state[STATUS] == PLAYING and not observe(state, *row):
                going.append(index)
                if beliefs:
                    observe(beliefs[index].state, row[0], spare_mask)
        if not (live := going):
            break
        actions = act(observations[: len(live)], masks[: len(live)]).tolist()
        for index, action in zip(live, actions, strict=True):
            play(states[index], action)
            if beliefs:
                beliefs[index].follow(states[index], action)
        pulse()
    for _ in range(len(states).bit_length()):  # each pass doubles how far a chain is followed
        follows = [follows[index] for index in follows]
    return [bool(states[index][STATUS] == WON) for index in follows]
