"""Spider. docs/spider.md gives the rules, the observation and the actions."""

from solitaire_envs.spider.game import Spider

__all__ = ["Spider"]
