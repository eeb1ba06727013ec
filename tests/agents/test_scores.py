"""Any score can be the objective."""

import pytest

from solitaire_agents import bench, make_agent
from solitaire_agents.support.environments import Variant, reward_of
from tests.agents.custom_agents import Seeded
from tests.support import game_of, make, make_vec, play


@pytest.mark.parametrize("moves", ["table", "forward"])
@pytest.mark.parametrize(("name", "draw"), [("Vegas", 3), ("VegasDrawOne", 1)])
def test_the_vegas_ids_pay_five_dollars_a_card(name, draw, moves):
    name = f"Klondike{'Forward' if moves == 'forward' else ''}{name}-v0"
    assert game_of(name) == game_of("Klondike-v0", draw=draw, passes=draw, moves=moves)
    env = make(name)
    assert reward_of(env) == reward_of(make_vec(name, 2)) == Variant.named(name).reward == "vegas"
    env.reset(options={"deal": 0})
    assert env.step(env.unwrapped.action_id("AC>F"))[1] == 5


def test_a_users_agent_is_told_the_objective():
    for reward in ("progress", "win", "standard"):
        agent = make_agent(Seeded, make("KlondikeVegas-v0", reward=reward), 0)
        assert agent.env.reward_name == reward


@pytest.mark.parametrize("given", [["Golf-v0"], make("Golf-v0")])
def test_an_id_is_one_text(given):
    with pytest.raises(ValueError, match="give one id"):
        bench(given, ["random"], 1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["KlondikeForwardVegas-v0", "KlondikeVegasDrawOne-v0"])
def test_policy_has_weights_of_its_own_for_dollars(name):
    def games(reward):
        env = make(name, reward=reward)
        agent = make_agent("policy", env)
        return [play(agent, env, deal) for deal in range(10)]

    assert games("vegas") != games("win") == games("progress")
    with pytest.warns(UserWarning, match="no weights for reward=standard"):
        games("standard")
