import gc
import json
import weakref

import gymnasium as gym
import numpy as np
import pytest

from solitaire_agents import agent_names, make_agent
from solitaire_agents.network.archive import Archive, read_archive, write_archive
from tests.support import IDS, ROOT, make, play, run_python

KITS = ROOT / "agents/solitaire_agents/games"
CROSSWORD = KITS / "crossword/weights/ppo-crossword.npz"
CUSTOM = "tests.agents.custom_agents"


@pytest.mark.parametrize(
    "name", [name for name in IDS if name[:5] in ("Klond", "Cross") and "Vegas" not in name]
)
def test_ppo_is_strong(name):
    env = make(name)
    agent = make_agent("ppo", env)
    wins = np.mean([play(agent, env, deal)[0] for deal in range(100)])
    if "Klondike" in name:
        assert wins >= (0.62 if "DrawOne" in name else 0.3)
    else:
        optimal = make_agent("optimal", env)
        assert wins >= np.mean([play(optimal, env, deal)[0] for deal in range(100)]) - 0.02


@pytest.mark.parametrize("path", sorted(KITS.glob("*/weights/*.npz")), ids=lambda path: path.name)
def test_shipped_weights_are_small_and_say_how_they_were_made(path):
    description = read_archive(path).description
    assert path.stat().st_size < 2_000_000
    assert description["command"].startswith(("solitaire-rl train", "python -m solitaire_agents"))
    assert "--seed " in description["command"]
    assert description["steps"] > 0


def test_random_play_is_uniform_and_seeded():
    env, mask = make("Klondike-v0"), np.arange(157) % 50 == 0
    agent, twin = (make_agent("random", env, seed=1) for _ in range(2))
    actions = [agent.act(None, mask) for _ in range(2000)]
    assert actions[:20] == [twin.act(None, mask) for _ in range(20)]
    assert (abs(np.bincount(actions)[mask[:151]] - 500) < 70).all()


@pytest.mark.parametrize(
    "name", ["random", "heuristic", "search", "solver", "ppo", f"{CUSTOM}:Seeded"]
)
def test_agents_keep_no_hold_on_the_environment(name):
    env = make("Klondike-v0", thoughtful=True)
    env.reset(seed=0)
    agent, inner = make_agent(name, env, 0), weakref.ref(env.unwrapped)
    del env
    gc.collect()
    assert inner() is None
    if hasattr(agent, "env"):
        with pytest.raises(gym.error.ResetNeeded):
            agent.env.get_state()


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("heuristc", {}, "did you mean 'heuristic'"),
        ("optimal", {}, "unknown Klondike agent"),
        ("solver", {}, "thoughtful=True"),
        ("ppo", {"passes": 3}, "passes=None, not 3"),
        ("search:rollout=5", {}, "did you mean 'rollouts'"),
        ("search:rollouts=-1", {}, "rollouts must be"),
        ("no_such_module:agent", {}, "cannot load"),
        (f"{CUSTOM}:not_an_agent", {}, "lacks reset"),
        (KITS / "klondike/weights/ppo-klondike-draw1.npz", {}, "draw=1, not 3"),
        (CROSSWORD, {}, "for Crossword, not Klondike"),
        ("sb3:nowhere.zip", {}, "no SB3 file"),
        (ROOT / "tests/released/0.1.0/plain.zip", {}, "if you trust it"),
        (f"{CUSTOM}:Exits", {}, r"SystemExit.*custom_agents.py"),
        (f"{CUSTOM}:Seeded:colour=1", {}, "unexpected keyword argument"),
        (f"search:scorer={KITS / 'golf/kit.py'}", {}, "is code, not weights.*kit.py:NAME"),
        (KITS, {}, "not a run folder"),
    ],
)
def test_refusals_name_their_cause(name, options, cause):
    with pytest.raises(ValueError, match=cause):
        make_agent(name, make("Klondike-v0", **options))


def test_damaged_and_foreign_weights(tmp_path):
    env, path, good = make("Crossword-v0"), tmp_path / "weights.npz", CROSSWORD
    description = read_archive(good).description
    newer, flipped = (
        json.dumps(description | {"version": 99}).encode(),
        bytearray(good.read_bytes()),
    )
    flipped[len(flipped) // 2] ^= 1
    for write, cause in [
        (lambda: path.write_bytes(flipped), "damaged"),
        (lambda: path.write_bytes(good.read_bytes()[:-100]), "cut off"),
        (lambda: path.write_bytes(b""), "cut off"),
        (lambda: np.savez(path, description=np.array([{}], object)), "not a weights file"),
        (lambda: np.savez(path, description=np.frombuffer(newer, np.uint8)), "upgrade"),
        (lambda: write_archive(path, Archive(description, {})), "not those of a network"),
        (lambda: write_archive(path, Archive(description, {"x": np.array([np.nan])})), "finite"),
    ]:
        write()
        with pytest.raises(ValueError, match=cause):
            make_agent(path, env)


def test_no_agent_needs_torch():
    assert agent_names(make("Crossword-v0")) == [
        *["random", "heuristic", "optimal", "ppo", "policy", "generalist", "search", "solver"]
    ]
    code = (
        "import sys; from solitaire_agents import bench;"
        "bench('Klondike-v0', ['ppo', 'policy', 'search:rollouts=30'], 1);"
        "print('torch' in sys.modules)"
    )
    assert run_python("-c", code).strip() == "False"


def test_our_agents_play_the_same_moves_from_the_cards_observation():
    full, cards = make("Golf-v0"), make("Golf-v0", observation="cards")
    moves = [play(make_agent("heuristic", env), env, 3)[1] for env in (full, cards)]
    assert moves[0] == moves[1] != []
