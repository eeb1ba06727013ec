"""The table in Chromium, at both sizes."""

import os
import re
import subprocess

import pytest

from solitaire_agents import make_agent
from tests.support import CLI, GAMES, make, play
from tests.web.browsing import after, drag, link, pile, point, scrolls_sideways, tap, visit

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    pytest.importorskip("uvicorn")
    command, folder = (
        [*CLI, "serve", "--port", "0", "--no-browser"],
        tmp_path_factory.mktemp("home"),
    )
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        yield re.search(r"http\S+", server.stdout.readline())[0]
        server.terminate()


def make_move(page, view, move, how):
    gesture = next((each for each in view["gestures"] if each["move"] == move), None)
    if not gesture or not gesture["targets"]:
        page.locator("#buttons").get_by_role("button", name=move, exact=True).click()
        return
    places = dict(re.findall(r"(\d+):(\d+)", "".join(re.findall("places=([^&]*)", page.url))))
    source, target = (
        pile(page, view["scene"]["piles"][int(places.get(str(number), number))]["name"]).nth(index)
        for number, index in (gesture["source"], gesture["targets"][0])
    )
    if how == "drag":
        drag(page, point(source), point(target))
        return
    if how == "touch" and gesture["instant"]:
        page.wait_for_timeout(350)  # any sooner might be the second half of a double tap
    for element in [source] if gesture["instant"] else [source, target]:
        if how == "keys":
            element.press("Enter")
        else:
            tap(page, point(element))


@pytest.mark.parametrize("screen", [pytest.param("desktop", marks=pytest.mark.heavy), "phone"])
@pytest.mark.parametrize("name", [n.replace("Spider", "SpiderOneSuit") for n in GAMES])
def test_a_game_is_played_to_a_win(browser, address, name, screen):
    env = make(name)
    agent = make_agent("policy", env)
    wins = [
        (len(line), deal, line)
        for deal in range(30)
        for won, line in [play(agent, env, deal)]
        if won
    ]
    _, deal, line = min(wins)
    ways = ["touch"] if screen == "phone" else ["click", "drag", "keys"]
    moves = list(map(env.unwrapped.action_name, line))
    # To save time, a link leads to a long game's last moves.
    start = max(0, len(moves) - (12 if screen == "phone" else 48))
    with visit(
        browser, address + link(name, deal, moves[:start]), screen, reduced_motion="reduce"
    ) as page:
        for made, move in enumerate(moves[start:], start):
            after(page, made)
            if made == max(start, len(moves) // 3):
                assert not scrolls_sideways(page)
                if folder := os.environ.get("SCREENSHOTS"):
                    page.screenshot(path=f"{folder}/{name}-{screen}.png")
            sitting = {"game": name, "deal": str(deal), "moves": moves[:made]}
            view = page.request.post(f"{address}api/view", data=sitting).json()
            make_move(page, view, move, ways[made % len(ways)])
        after(page, len(moves))
        assert page.inner_text("#banner") == "You won!"


def test_undo_refusals_links_and_advice(browser, address):
    with visit(browser, f"{address}#game=Klondike-v0&deal=0&moves=AC>F") as page:
        after(page, 1)
        page.keyboard.press("d")
        after(page, 2)
        page.reload()
        after(page, 2)
        page.click("#undo")
        after(page, 1)
        page.click("summary")
        page.fill("#move", "KS to foundation")
        page.press("#move", "Enter")
        page.locator("#message", has_text="KS>F is not legal").wait_for()
        page.click("#solve")
        page.locator("#message", has_text="looks at the hidden cards").wait_for()
        page.click("#open-position")
        page.get_by_role("button", name="Set it up and advise").click()
        page.locator("#advice button").first.click()
        after(page, 1)
        assert "position=" in page.url


def test_watching_and_taking_over(browser, address):
    with visit(browser, f"{address}#game=Golf-v0&deal=1") as page:
        after(page, 0)
        page.click("#step")
        after(page, 1)
        page.locator("#speed").fill("5")
        page.click("#watch")
        page.locator("#banner").wait_for()
        page.click("#restart")
        after(page, 0)
        assert page.inner_text("#watch") == "Watch"


def test_a_baseline_can_be_begun_from_free_play(browser, address):
    with visit(browser, f"{address}#game=Golf-v0&deal=1", "phone") as page:
        page.click("#baseline")
        page.get_by_role("button", name="Begin").click()
        page.locator("#standing", has_text="game 1 of 1,000").wait_for()
        assert not page.is_visible("#hint") and not page.is_visible("#undo")
        page.go_back()
        page.wait_for_selector("#hint")
