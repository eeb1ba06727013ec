"""The rules of docs/architecture.md."""

import ast
import re
from graphlib import TopologicalSorter

from tests.support import GAMES, ROOT

NAMES = [name.removesuffix("-v0").lower() for name in GAMES]
MODULES = {
    ".".join(path.relative_to(ROOT / root).with_suffix("").parts).removesuffix(".__init__"): path
    for root in ("envs", "agents")
    for path in (ROOT / root).rglob("*.py")
}
# A part may import only those before it.
LAYERS = [
    *("support", "engine", "agent", "kit", "network", "planning", "games", "players", "learning"),
    *("checking", "benchmark", "speed", "viewing", "web", "cli"),
]


def imports(module, inner=True):
    """What a module imports as it loads and, with `inner`, within its functions."""
    tree = ast.parse(MODULES[module].read_text("utf-8"))
    for node in ast.walk(tree) if inner else tree.body:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                whole = f"{node.module}.{alias.name}"
                yield whole if whole in MODULES else node.module


def test_no_imports_go_in_a_circle():
    graph = {name: {m for m in imports(name, inner=False) if m in MODULES} for name in MODULES}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)


def test_imports_point_one_way():
    def layer(module):
        package, part, *_ = *module.split("."), ""
        return LAYERS.index(part) if package == "solitaire_agents" and part else None

    # A released command, which lies in its game's folder and which nothing imports.
    for module in MODULES.keys() - {"solitaire_agents.games.spider.self_play"}:
        for other in imports(module):
            if module.startswith("solitaire_envs"):
                assert not other.startswith(("solitaire_agents", "torch")), (module, other)
            if None not in (layer(module), layer(other)):
                assert layer(other) <= layer(module), (module, other)


def test_only_a_games_own_folders_name_it():
    for root in ("envs", "agents"):
        for path in (ROOT / root).rglob("*"):
            if (
                path.suffix in (".py", ".pyi", ".js", ".html", ".css", ".toml")
                and path.name != "ids.toml"
            ):
                named = set(re.findall("|".join(NAMES), path.read_text("utf-8").lower()))
                assert named <= set(path.parts), path
