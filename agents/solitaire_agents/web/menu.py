"""The games and agents that the server was started with. A request can choose only among these.

A request names an agent by its label. Options, such as a server's address, come from `serve` alone.
"""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any

import gymnasium as gym

from solitaire_agents.agent import Agent
from solitaire_agents.engine.simulator import count_unseen
from solitaire_agents.players.catalog import agent_names, make_agent
from solitaire_agents.support.environments import Variant, make_env, short_id
from solitaire_agents.web.link import Link
from solitaire_envs import Game, env_ids, make_game
from solitaire_envs.registry import BUILT_IN
from solitaire_envs.support.checks import unknown_name

_TITLES: dict[str, str] = BUILT_IN["titles"]


def title_of(name: str) -> str:
    return _TITLES.get(name, name)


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
        registered = Variant(opening_id, {}).registered_id
        name = next(name for name in self.ids if self.ids[name] == registered)
        self._opening_game = make_game(self.ids[name], **options)
        self.ids[name] = opening_id  # stored results need the module that registers it
        self.opening = Link(name, self.changes(name, self._opening_game))
        self._agents = functools.lru_cache(64)(self._able_agents)

    def titles(self) -> dict[str, str]:
        """Each game's title by its name, in the order of the page's menu."""
        return {name: title_of(name) for name in (*_TITLES, *self.ids) if name in self.ids}

    def reward(self, name: str) -> str:
        return str(gym.spec(self._registered(name)).kwargs.get("reward", "progress"))

    def _registered(self, name: str) -> str:
        return Variant(self.ids[name], {}).registered_id

    def _plain_game(self, name: str, options: Mapping[str, Any]) -> Game:
        if name not in self.ids:
            raise ValueError(unknown_name("game", name, self.ids))
        return make_game(self._registered(name), **options)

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
            plain = all(isinstance(value, int | float | str | None) for value in values)
            if plain and field.name != "observation":  # each agent chooses its own
                has_menu = "choices" in field.metadata or any(isinstance(v, str) for v in values)
                menu = [*field.metadata.get("choices", ()), *values] if has_menu else []
                choices[field.name] = list(dict.fromkeys(menu))
        return choices

    def menus(self, name: str, game: Game) -> dict[str, Any]:
        """What the page's controls menu for a game."""
        agents = self._agents(game)
        labels = {field.name: field.metadata.get("label") for field in dataclasses.fields(game)}
        liked = [*self._own, "policy", "heuristic", "search", *agents]
        return {
            "options": [
                {
                    "name": option,
                    "label": labels[option] or option.replace("_", " ").capitalize(),
                    "value": getattr(game, option),
                    "choices": menu,
                }
                for option, menu in self._choices(name).items()
            ],
            "title": title_of(name),
            "agents": list(agents),
            "adviser": next(agent for agent in liked if agent in agents),
            "step_limit": gym.spec(self._registered(name)).max_episode_steps,
            "has_positions": game.board_form is not None,
        }

    def _able_agents(self, game: Game) -> dict[str, Any]:
        """Those that can play `game`, by label."""
        agents = {name: name for name in agent_names(game)}
        if count_unseen(game, game.deal_state(0)) > 1:
            del agents["solver"]
        return agents | {label: spec for label, spec in self._own.items() if self._fits(spec, game)}

    def _fits(self, spec: Any, game: Game) -> bool:
        """Whether one of the user's agents can be made for `game`, as a trained one often can't."""
        if game == self._opening_game:
            return True  # that was tried before the server started
        name = next(n for n in self.ids if type(self._plain_game(n, {})) is type(game))
        try:
            make_agent(spec, make_env(self.ids[name], game.options), 0)
        except ValueError:
            return False
        return True

    def agent_spec(self, label: str, game: Game) -> Any:
        agents = self._agents(game)
        if label not in agents:
            raise ValueError(unknown_name("agent", label, agents))
        return agents[label]

    def make_agent(self, label: str, link: Link, seed: int = 0) -> Agent:
        spec = self.agent_spec(label, self.game(link))
        return make_agent(spec, make_env(self.ids[link.game], link.options), seed)
