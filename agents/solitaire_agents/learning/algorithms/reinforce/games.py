"""Playing games with sampled moves, and turning their results into gradients.

It is all in kernels because a game takes tens of microseconds, far less than a call into torch.
"""

from typing import NamedTuple

import numpy as np

from solitaire_agents.engine.calling import Address, call, call_float
from solitaire_agents.engine.simulator import WINS, copy_words
from solitaire_agents.learning.algorithms.reinforce.gradient import (
    Gradients,
    add_move,
    add_position,
    add_value,
    value_of,
)
from solitaire_agents.network.scoring import (
    Context,
    PackedNetwork,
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
STEPS, GAMES, WON, LOSS, TOTALS = range(5)
# Of each try at a deal. The last decision is a row of the log.
_IS_WON, _REACHED, _LAST_DECISION, _RETURN, RESULTS = range(5)
_NEGLIGIBLE = 2e-4
_PROBES = 3
_SHARPNESS = 8.0  # scores for each unit of log-odds, so that sampling by them is nearly greedy


class Method(NamedTuple):
    tries: int
    step_limit: int
    win: float
    """What a win is worth: 1, or 0 where a score takes the place of progress."""
    shaping: float
    """What a unit of progress is worth."""
    entropy: float
    gamma: float
    gae_lambda: float


class Workspace(NamedTuple):
    """All that one thread needs."""

    context: Context
    critic: PackedNetwork
    """With no blocks, the games on one deal are one another's baseline."""
    gradients: Gradients
    state: Words
    node: Words
    deck: Bytes
    log: Words
    notes: Doubles
    results: Doubles
    totals: Doubles


@inlined
def _sample(context: Context, total: int, draw: float) -> int:
    chosen = 0
    for index in range(total):
        chosen = index if draw >= 0 else chosen
        draw -= context.scores[index]
    return chosen


@inlined
def _log_decision(work: Workspace, total: int, chosen: int, at: int) -> int:
    """Log a decision at row `at`, and give the next free row."""
    context, notes, entropy, row = work.context, work.notes, 0.0, at + 1
    copy_words(context.rows[len(context.moves)], work.log[at], context.describer.position_features)
    for index in range(total):
        chance = context.scores[index]
        if abs((index == chosen) - chance) > 1e-3:
            copy_words(context.rows[index], work.log[row], context.describer.move_features)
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
def _play(work: Workspace, method: Method, seed: int, game: int, logged: int) -> int:
    """Play and log a game from `state`. It fills `results[game]`, and gives the next free row."""
    context, node, won, previous = work.context, work.node, False, -1
    call(context.kernels.enter, node, context.world, work.state)
    for step in range(method.step_limit):
        total, chosen = list_moves(context, node), 0
        if total == 0:
            break
        if total > 1:
            to_probabilities(context.scores, total, score_moves(context, node, total))
            chosen = _sample(
                context, total, splitmix(seed, (game << 32) | step, 1 << 30) / (1 << 30)
            )
            if logged + total < len(work.log):
                following = _log_decision(work, total, chosen, logged)
                work.notes[logged, _GAME] = game
                if work.critic.blocks:
                    work.notes[logged, _PROGRESS] = call_float(
                        context.kernels.progress, node, context.world
                    )
                    work.notes[logged, _ADVANTAGE], previous = previous, logged
                if work.critic.blocks or following > logged + 1:
                    logged = following
        work.totals[STEPS] += 1
        won = (call(context.kernels.play, node, context.world, context.moves[chosen]) & WINS) != 0
        if won:
            break
    result = work.results[game]
    result[_IS_WON], result[_LAST_DECISION] = won, previous
    result[_REACHED] = call_float(context.kernels.progress, node, context.world)
    if won and method.win:
        result[_REACHED] = 1.0
    return logged


@inlined
def _chance(score: float) -> float:
    return float(1 / (1 + np.exp(-score / _SHARPNESS)))


@kernel
def _play_by_move_values(work: Workspace, method: Method, seed: int) -> int:
    """Play and log a game in which scores are chances of winning, with their TD(lambda) errors."""
    context, node, notes, logged, won = work.context, work.node, work.notes, 0, False
    call(context.kernels.enter, node, context.world, work.state)
    for step in range(min(method.step_limit, len(notes) // 2)):
        total, chosen = list_moves(context, node), 0
        if total == 0:
            break
        if total > 1:
            best = score_moves(context, node, total)
            top = context.scores[best]
            to_probabilities(context.scores, total, best)
            chosen = _sample(context, total, splitmix(seed, step, 1 << 30) / (1 << 30))
            score = top + np.log(context.scores[chosen] / context.scores[best])
            copy_words(context.rows[-1], work.log[logged], context.describer.position_features)
            copy_words(context.rows[chosen], work.log[logged + 1], context.describer.move_features)
            notes[logged, _MOVES], notes[logged, _PROGRESS] = 1, _chance(top)
            notes[logged, _ADVANTAGE] = -_chance(score)
            notes[logged + 1, _CHOICE_SLOPE], notes[logged + 1, _ENTROPY_SLOPE] = 1.0, 0.0
            logged += 2
        work.totals[STEPS] += 1
        won = (call(context.kernels.play, node, context.world, context.moves[chosen]) & WINS) != 0
        if won:
            break
    reached = call_float(context.kernels.progress, node, context.world)
    target = 1.0 if won else method.shaping * reached**8
    for at in range(logged - 2, -1, -2):
        notes[at, _ADVANTAGE] += target
        target += (1 - method.gae_lambda) * (notes[at, _PROGRESS] - target)
    work.results[0, _IS_WON] = won
    return logged


@inlined
def _advantages_by_critic(work: Workspace, method: Method, game: int) -> None:
    """Go back through a game's decisions, which `_play` has linked, with generalised advantages."""
    result = work.results[game]
    at, later, reached = int(result[_LAST_DECISION]), method.win * result[_IS_WON], result[_REACHED]
    size, advantage = work.context.describer.position_features, 0.0
    while at >= 0:
        value, note = value_of(work.critic, work.log[at], size), work.notes[at]
        error = method.shaping * (reached - note[_PROGRESS]) + method.gamma * later - value
        advantage = error + method.gamma * method.gae_lambda * advantage
        add_value(work.critic, work.log[at], size, advantage, work.gradients)
        later, reached, at = value, note[_PROGRESS], int(note[_ADVANTAGE])
        note[_ADVANTAGE] = advantage


@inlined
def _advantages_by_other_tries(work: Workspace, method: Method, games: int, logged: int) -> bool:
    """Says whether the games differ. Where luck decided, they say nothing about the moves."""
    results, mean, differ, at = work.results, 0.0, False, 0
    for game in range(games):
        result = results[game]
        result[_RETURN] = method.win * result[_IS_WON] + method.shaping * result[_REACHED]
        mean += result[_RETURN] / games
        differ |= result[_RETURN] != results[0, _RETURN]
    while differ and at < logged:
        work.notes[at, _ADVANTAGE] = results[int(work.notes[at, _GAME]), _RETURN] - mean
        at += 1 + int(work.notes[at, _MOVES])
    return differ


@kernel
def _add_gradients(work: Workspace, entropy: float, logged: int) -> None:
    network, describer, notes, at = work.context.network, work.context.describer, work.notes, 0
    while at < logged:
        stop, shared = at + 1 + int(notes[at, _MOVES]), False
        for row in range(at + 1, stop):
            slope = notes[row, _CHOICE_SLOPE] * notes[at, _ADVANTAGE]
            slope += notes[row, _ENTROPY_SLOPE] * entropy
            if abs(slope) > _NEGLIGIBLE:
                if not shared:
                    share(network, work.log[at], describer.position_features)
                add_move(network, work.log[row], describer.move_features, slope, work.gradients)
                shared = True
        if shared:
            add_position(network, work.log[at], describer.position_features, work.gradients)
        at = stop


@kernel
def learn_from_deals(
    work: Workspace, method: Method, start: Address, order: Bytes, pool: Bytes, numbers: Words
) -> None:
    """Add the policy gradient of some deals: those with these numbers, or draws from a pool."""
    for number in numbers:
        if len(pool):
            call(start, work.state, pool[number % len(pool)])
        else:
            shuffle_deck(number, order, work.deck)
            call(start, work.state, work.deck)
        logged = games = wins = 0
        alone = method.tries == 1 and not work.critic.blocks
        if alone:
            logged, games = _play_by_move_values(work, method, ~number), 1
        while games < method.tries:
            logged = _play(work, method, ~number, games, logged)
            if work.critic.blocks:
                _advantages_by_critic(work, method, games)
            games, wins = games + 1, wins + int(work.results[games, _IS_WON])
            # Most deals go the same way however they are played, and teach nothing.
            if games == _PROBES and wins in (0, games) and not method.shaping:
                break
        work.totals[GAMES] += 1
        work.totals[WON] += work.results[0, _IS_WON]
        if alone or work.critic.blocks or _advantages_by_other_tries(work, method, games, logged):
            _add_gradients(work, method.entropy, logged)


@kernel
def learn_from_teacher(work: Workspace, states: Words, moves: Words, returns: Doubles) -> None:
    """Add the gradient of the log-likelihood of a teacher's moves, where the network has them.

    Any critic learns the returns."""
    context = work.context
    for example in range(len(states)):
        call(context.kernels.enter, work.node, context.world, states[example])
        total, chosen = list_moves(context, work.node), -1
        for index in range(total):
            chosen = index if context.moves[index] == moves[example] else chosen
        if total > 1 and chosen >= 0 and total < len(work.log):
            to_probabilities(context.scores, total, score_moves(context, work.node, total))
            work.totals[LOSS] -= np.log(context.scores[chosen])
            logged = _log_decision(work, total, chosen, 0)
            work.notes[0, _ADVANTAGE] = 1.0
            _add_gradients(work, 0.0, logged)
            if work.critic.blocks:
                position, size = work.log[0], context.describer.position_features
                error = returns[example] - value_of(work.critic, position, size)
                add_value(work.critic, position, size, error, work.gradients)
