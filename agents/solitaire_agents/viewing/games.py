"""A game to watch: played now by an agent, or read from a benchmark."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium as gym

from solitaire_agents.agent import Agent
from solitaire_agents.benchmark.playing import game_seed
from solitaire_agents.benchmark.records import find_record, read_records
from solitaire_agents.players.catalog import make_agent
from solitaire_agents.players.episode import Episode
from solitaire_agents.players.user_agents import FunctionAgent
from solitaire_agents.support.environments import make_env, unwrap
from solitaire_envs import Deal
from solitaire_envs.render import Scene

_ENDINGS = {
    "truncated": "ran out of steps",
    "illegal": "kept playing illegal moves",
    "": "was stopped",
}


class Showing:
    def __init__(self, env: gym.Env[Any, Any], player: str, deal: Deal, agent: Agent) -> None:
        self._env, self._player, self._episode = unwrap(env), player, Episode(env, agent, deal)
        self.endings = dict(_ENDINGS)
        """The words for those results that need some."""

    def scenes(self) -> Iterator[Scene]:
        episode = self._episode
        yield self._env.scene()
        for _ in episode:
            yield self._env.scene()
        if episode.result == "error":
            where = f"on deal {episode.deal} after {len(episode.actions)} moves"
            raise ValueError(f"{self._player} failed {where}: {episode.message}")

    def outcome(self) -> str:
        episode = self._episode
        ending = self.endings.get(episode.result, episode.result)
        if refusal := getattr(episode.agent, "last_refusal", ""):
            ending = f"stopped ({refusal})"
        return f"Deal {episode.deal}: {self._player} {ending} after {len(episode.actions)} moves."


def live(
    env_id: str, options: dict[str, Any], agent: Any, deal: Deal | None, seed: int, label: str = ""
) -> Showing:
    """The game that `bench` would play with this seed; on a fresh deal if none is given."""
    env = make_env(env_id, options)
    chosen = env.reset()[1]["deal"] if deal is None else deal
    player = make_agent(agent, env, game_seed(seed, unwrap(env).game, chosen))
    return Showing(env, label or str(agent), chosen, player)


def stored(folder: Path, name: str | None, deal: Deal | None) -> Showing:
    """By default, the first agent's game on the first deal."""
    header, record = find_record(folder, name or read_records(folder)[0]["agents"][0], deal)
    env = make_env(header["env_id"], header["options"])
    actions = map(unwrap(env).action_id, record.moves)
    showing = Showing(
        env, str(record.agent), record.deal, FunctionAgent(lambda *_: next(actions, None))
    )
    showing.endings["conceded"] = f"stopped ({record.message})" if record.message else record.result
    return showing
