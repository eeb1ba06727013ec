"""The games and agents that the server was started with. A request can choose only among these."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import gymnasium as gym

from solitaire_agents.agent import Agent
from solitaire_agents.players.catalog import agent_names, make_agent
from solitaire_agents.support.environments import make_env, short_id
from solitaire_agents.web.link import Link
from solitaire_envs import Game, env_ids, make_game
from solitaire_envs.support.checks import unknown_name


class Menu:
    def __init__(self, opening_id: str, options: dict[str, Any], agents: Mapping[str, Any]) -> None:
        """`options` are for the opening game, and `agents` are the user's own, by label."""
        self._own = dict(agents)
        shorts = [short_id(env_id) for env_id in env_ids()]
        self.ids = {
            short if shorts.count(short) == 1 else env_id: env_id
            for short, env_id in zip(shorts, env_ids(), strict=True)
        }
        """Ids by the names that links give them."""
        name = next(name for name in self.ids if self.ids[name] == _registered(opening_id))
        self._opening_game = make_game(self.ids[name], **options)
        self.ids[name] = opening_id  # stored results need the module that registers it
        self.opening = Link(name, self.changes(name, self._opening_game))

    def _plain_game(self, name: str, options: Mapping[str, Any]) -> Game:
        if name not in self.ids:
            raise ValueError(unknown_name("game", name, self.ids))
        return make_game(_registered(self.ids[name]), **options)

    def usual_game(self, name: str) -> Game:
        """A game with the options that the server was started with."""
        return self._opening_game if name == self.opening.game else self._plain_game(name, {})

    def changes(self, name: str, game: Game) -> dict[str, Any]:
        """The options that a link must carry: those that are not its id's own."""
        plain = self._plain_game(name, {}).options
        return {option: value for option, value in game.options.items() if value != plain[option]}

    def game(self, link: Link) -> Game:
        choices = self._choices(link.game)
        for name, value in link.options.items():
            if name not in choices:
                raise ValueError(unknown_name("option", name, choices or ["nothing"]))
            # Free text could name a file or a module to a user's game.
            if isinstance(value, str) and value not in choices[name]:
                kinds = ", ".join(map(str, choices[name])) or "a number, true, false or none"
                raise ValueError(f"{name} cannot be {value!r}; choose from {kinds}")
        return self._plain_game(link.game, link.options)

    def _choices(self, name: str) -> dict[str, list[Any]]:
        """The options that a page can set, each with its menu if it has one."""
        games, choices = (self._plain_game(name, {}), self.usual_game(name)), {}
        for field in dataclasses.fields(games[0]):
            values = [getattr(game, field.name) for game in games]
            if all(isinstance(value, int | float | str | None) for value in values):
                has_menu = "choices" in field.metadata or any(isinstance(v, str) for v in values)
                menu = [*field.metadata.get("choices", ()), *values] if has_menu else []
                choices[field.name] = list(dict.fromkeys(menu))
        return choices

    def menus(self, name: str, game: Game) -> dict[str, Any]:
        """What the page's controls menu for a game."""
        agents = self._agents(game)
        liked = [*self._own, "policy", "heuristic", "search", *agents]
        return {
            "options": [
                {"name": option, "value": getattr(game, option), "choices": menu}
                for option, menu in self._choices(name).items()
            ],
            "agents": list(agents),
            "adviser": next(agent for agent in liked if agent in agents),
            "step_limit": gym.spec(_registered(self.ids[name])).max_episode_steps,
            "has_positions": game.board_form is not None,
        }

    def _agents(self, game: Game) -> dict[str, Any]:
        return {name: name for name in agent_names(game)} | self._own

    def agent_spec(self, label: str, game: Game) -> Any:
        agents = self._agents(game)
        if label not in agents:
            raise ValueError(unknown_name("agent", label, agents))
        return agents[label]

    def make_agent(self, label: str, link: Link) -> Agent:
        spec = self.agent_spec(label, self.game(link))
        return make_agent(spec, make_env(self.ids[link.game], link.options), 0)


def _registered(env_id: str) -> str:
    return env_id.rpartition(":")[2]
