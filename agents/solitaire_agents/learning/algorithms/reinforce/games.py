"""Playing games with sampled moves, and turning their results into gradients.

It is all in kernels because a game takes tens of microseconds, far less than a call into torch.
"""

from typing import NamedTuple

import numpy as np

from solitaire_agents.engine.calling import Address, call, call_float
from solitaire_agents.engine.simulator import WINS, copy_words
from solitaire_agents.learning.algorithms.reinforce.gradient import (
    Sums,
    add_move,
    add_position,
    add_value,
    value_of,
)
from solitaire_agents.network.scoring import (
    Desk,
    Network,
    list_moves,
    score_moves,
    share,
    to_probabilities,
)
from solitaire_envs.arrays import Bytes, Doubles, Words
from solitaire_envs.compiled import inlined, kernel
from solitaire_envs.deals.shuffling import shuffle_deck, splitmix

# A log has a row for each decision, and after it one for each of its moves that is worth one.
_MOVES, _GAME, _PROGRESS, _ADVANTAGE = range(4)  # a decision's notes
_CHOICE_SLOPE, _ENTROPY_SLOPE = range(2)  # a move's
NOTES = 4
STEPS, GAMES, WON, LOSS, TALLIES = range(5)
_NEGLIGIBLE = 2e-4
_PROBES = 3
_SHARPNESS = 8.0  # scores for each unit of log-odds, so that sampling by them is nearly greedy


class Terms(NamedTuple):
    tries: int
    step_limit: int
    shaping: float
    entropy: float
    gamma: float
    gae_lambda: float


class Bench(NamedTuple):
    """One thread's tools."""

    desk: Desk
    critic: Network
    """With no blocks, the games on one deal are one another's baseline."""
    sums: Sums
    state: Words
    node: Words
    deck: Bytes
    log: Words
    notes: Doubles
    results: Doubles
    tallies: Doubles


@inlined
def _sample(desk: Desk, total: int, luck: float) -> int:
    chosen = 0
    for index in range(total):
        chosen = index if luck >= 0 else chosen
        luck -= desk.scores[index]
    return chosen


@inlined
def _note_moves(bench: Bench, total: int, chosen: int, at: int) -> int:
    """Log a decision at row `at`, and give the next free row."""
    desk, notes, entropy, row = bench.desk, bench.notes, 0.0, at + 1
    copy_words(desk.rows[len(desk.moves)], bench.log[at], desk.describer.position_features)
    for index in range(total):
        chance = desk.scores[index]
        if abs((index == chosen) - chance) > 1e-3:
            copy_words(desk.rows[index], bench.log[row], desk.describer.move_features)
            notes[row, _CHOICE_SLOPE], notes[row, _ENTROPY_SLOPE] = (
                (index == chosen) - chance,
                chance,
            )
            notes[row, _PROGRESS] = np.log(chance)
            entropy -= chance * notes[row, _PROGRESS]
            row += 1
    for move in range(at + 1, row):
        notes[move, _ENTROPY_SLOPE] *= -(notes[move, _PROGRESS] + entropy)
    notes[at, _MOVES] = row - at - 1
    return row


@kernel
def _play(bench: Bench, terms: Terms, seed: int, game: int, logged: int) -> int:
    """Play and log a game from `state`. `results[game]` gets its win and its last progress."""
    desk, node, won, previous = bench.desk, bench.node, False, -1
    call(desk.rules.enter, node, desk.world, bench.state)
    for step in range(terms.step_limit):
        total, chosen = list_moves(desk, node), 0
        if total == 0:
            break
        if total > 1:
            to_probabilities(desk.scores, total, score_moves(desk, node, total))
            chosen = _sample(desk, total, splitmix(seed, game << 32 | step, 1 << 30) / (1 << 30))
            if logged + total < len(bench.log):
                following = _note_moves(bench, total, chosen, logged)
                bench.notes[logged, _GAME] = game
                if bench.critic.blocks:
                    bench.notes[logged, _PROGRESS] = call_float(
                        desk.rules.progress, node, desk.world
                    )
                    bench.notes[logged, _ADVANTAGE], previous = previous, logged
                if bench.critic.blocks or following > logged + 1:
                    logged = following
        bench.tallies[STEPS] += 1
        won = call(desk.rules.play, node, desk.world, desk.moves[chosen]) & WINS != 0
        if won:
            break
    bench.results[game, 0], bench.results[game, 2] = won, previous
    bench.results[game, 1] = 1.0 if won else call_float(desk.rules.progress, node, desk.world)
    return logged


@inlined
def _chance(score: float) -> float:
    return float(1 / (1 + np.exp(-score / _SHARPNESS)))


@kernel
def _play_by_own_values(bench: Bench, terms: Terms, seed: int) -> int:
    """Play and log a game whose scores are chances of winning, and judge them by TD(lambda)."""
    desk, node, notes, logged, won = bench.desk, bench.node, bench.notes, 0, False
    call(desk.rules.enter, node, desk.world, bench.state)
    for step in range(min(terms.step_limit, len(notes) // 2)):
        total, chosen = list_moves(desk, node), 0
        if total == 0:
            break
        if total > 1:
            best = score_moves(desk, node, total)
            top = desk.scores[best]
            to_probabilities(desk.scores, total, best)
            chosen = _sample(desk, total, splitmix(seed, step, 1 << 30) / (1 << 30))
            score = top + np.log(desk.scores[chosen] / desk.scores[best])
            copy_words(desk.rows[-1], bench.log[logged], desk.describer.position_features)
            copy_words(desk.rows[chosen], bench.log[logged + 1], desk.describer.move_features)
            notes[logged, _MOVES], notes[logged, _PROGRESS] = 1, _chance(top)
            notes[logged, _ADVANTAGE] = -_chance(score)
            notes[logged + 1, _CHOICE_SLOPE], notes[logged + 1, _ENTROPY_SLOPE] = 1.0, 0.0
            logged += 2
        bench.tallies[STEPS] += 1
        won = call(desk.rules.play, node, desk.world, desk.moves[chosen]) & WINS != 0
        if won:
            break
    reached = call_float(desk.rules.progress, node, desk.world)
    target = 1.0 if won else terms.shaping * reached**8
    for at in range(logged - 2, -1, -2):
        notes[at, _ADVANTAGE] += target
        target += (1 - terms.gae_lambda) * (notes[at, _PROGRESS] - target)
    bench.results[0, 0] = won
    return logged


@inlined
def _judge_by_critic(bench: Bench, terms: Terms, game: int) -> None:
    """Go back through a game's decisions, which `_play` has linked, with generalised advantages."""
    at, later, reached = int(bench.results[game, 2]), bench.results[game, 0], bench.results[game, 1]
    size, advantage = bench.desk.describer.position_features, 0.0
    while at >= 0:
        value, note = value_of(bench.critic, bench.log[at], size), bench.notes[at]
        surprise = terms.shaping * (reached - note[_PROGRESS]) + terms.gamma * later - value
        advantage = surprise + terms.gamma * terms.gae_lambda * advantage
        add_value(bench.critic, bench.log[at], size, advantage, bench.sums)
        later, reached, at = value, note[_PROGRESS], int(note[_ADVANTAGE])
        note[_ADVANTAGE] = advantage


@inlined
def _judge_by_rivals(bench: Bench, terms: Terms, games: int, logged: int) -> bool:
    """Says whether the games differ. Where luck decided, they say nothing about the moves."""
    results, mean, differ, at = bench.results, 0.0, False, 0
    for game in range(games):
        results[game, 2] = results[game, 0] + terms.shaping * results[game, 1]
        mean += results[game, 2] / games
        differ |= results[game, 2] != results[0, 2]
    while differ and at < logged:
        bench.notes[at, _ADVANTAGE] = results[int(bench.notes[at, _GAME]), 2] - mean
        at += 1 + int(bench.notes[at, _MOVES])
    return differ


@kernel
def _add_gradients(bench: Bench, entropy: float, logged: int) -> None:
    network, describer, notes, at = bench.desk.network, bench.desk.describer, bench.notes, 0
    while at < logged:
        stop, shared = at + 1 + int(notes[at, _MOVES]), False
        for row in range(at + 1, stop):
            slope = notes[row, _CHOICE_SLOPE] * notes[at, _ADVANTAGE]
            slope += notes[row, _ENTROPY_SLOPE] * entropy
            if abs(slope) > _NEGLIGIBLE:
                if not shared:
                    share(network, bench.log[at], describer.position_features)
                add_move(network, bench.log[row], describer.move_features, slope, bench.sums)
                shared = True
        if shared:
            add_position(network, bench.log[at], describer.position_features, bench.sums)
        at = stop


@kernel
def learn_from_deals(
    bench: Bench, terms: Terms, start: Address, order: Bytes, pool: Bytes, numbers: Words
) -> None:
    """Add the policy gradient of some deals: those with these numbers, or draws from a pool."""
    for number in numbers:
        if len(pool):
            call(start, bench.state, pool[number % len(pool)])
        else:
            shuffle_deck(number, order, bench.deck)
            call(start, bench.state, bench.deck)
        logged = games = wins = 0
        alone = terms.tries == 1 and not bench.critic.blocks
        if alone:
            logged, games = _play_by_own_values(bench, terms, ~number), 1
        while games < terms.tries:
            logged = _play(bench, terms, ~number, games, logged)
            if bench.critic.blocks:
                _judge_by_critic(bench, terms, games)
            games, wins = games + 1, wins + int(bench.results[games, 0])
            # Most deals go the same way however they are played, and teach nothing.
            if games == _PROBES and wins in (0, games) and not terms.shaping:
                break
        bench.tallies[GAMES] += 1
        bench.tallies[WON] += bench.results[0, 0]
        if alone or bench.critic.blocks or _judge_by_rivals(bench, terms, games, logged):
            _add_gradients(bench, terms.entropy, logged)


@kernel
def learn_from_lessons(bench: Bench, states: Words, moves: Words) -> None:
    """Add the gradient of the log-likelihood of a teacher's moves, where the network has them."""
    desk = bench.desk
    for lesson in range(len(states)):
        call(desk.rules.enter, bench.node, desk.world, states[lesson])
        total, chosen = list_moves(desk, bench.node), -1
        for index in range(total):
            chosen = index if desk.moves[index] == moves[lesson] else chosen
        if total > 1 and chosen >= 0 and total < len(bench.log):
            to_probabilities(desk.scores, total, score_moves(desk, bench.node, total))
            bench.tallies[LOSS] -= np.log(desk.scores[chosen])
            logged = _note_moves(bench, total, chosen, 0)
            bench.notes[0, _ADVANTAGE] = 1.0
            _add_gradients(bench, 0.0, logged)
