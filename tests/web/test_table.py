"""The table in Chromium, at both sizes."""

import os
import re
import subprocess
from urllib.parse import quote

import pytest

from solitaire_agents import make_agent
from tests.support import CLI, GAMES, make, play
from tests.web.browsing import SCREENS, scrolls_sideways, visit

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


def after(page, moves):
    page.wait_for_selector(f"body[data-moves='{moves}']", state="attached")


def spot(page, scene, place):
    """The element of a pile's card, found as a screen reader would find it."""
    name = re.escape(scene["piles"][place[0]]["name"])
    return (
        page.locator(".felt").get_by_label(re.compile(f", {name}$|^{name}, empty$")).nth(place[1])
    )


def point(element):
    """Near its top left corner, which shows even in a fanned pile."""
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    return box["x"] + min(8, box["width"] / 2), box["y"] + 4


def make_move(page, view, move, how):
    gesture = next((each for each in view["gestures"] if each["move"] == move), None)
    if not gesture or not gesture["targets"]:
        page.locator("#buttons").get_by_role("button", name=move, exact=True).click()
        return
    source, target = (
        spot(page, view["scene"], at) for at in (gesture["source"], gesture["targets"][0])
    )
    if how == "drag":
        page.mouse.move(*point(source))
        page.mouse.down()
        page.mouse.move(*point(target), steps=2)
        page.mouse.up()
        return
    for element in [source] if gesture["instant"] else [source, target]:
        if how == "keys":
            element.press("Enter")
        else:
            (page.touchscreen.tap if how == "touch" else page.mouse.click)(*point(element))


@pytest.mark.parametrize("screen", SCREENS)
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
    # The desktop plays every move; to save time, a link takes the phone to the last twenty.
    start = max(0, len(moves) - 20) if screen == "phone" else 0
    link = f"{address}#game={name}&deal={deal}&moves={','.join(map(quote, moves[:start]))}"
    with visit(browser, link, screen, reduced_motion="reduce") as page:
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
        page.fill("#move", "<b>KS>F")
        page.press("#move", "Enter")
        page.locator("#message", has_text="'<b>KS>F' is not a move").wait_for()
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


def test_a_baseline_has_no_hint_and_no_undo(browser, address):
    with visit(browser, f"{address}#game=Golf-v0&deal=1", "phone") as page:
        page.click("#baseline")
        page.get_by_role("button", name="Begin").click()
        page.locator("#standing", has_text="game 1 of 1,000").wait_for()
        assert not page.is_visible("#hint") and not page.is_visible("#undo")
        page.once("dialog", lambda dialog: dialog.accept())
        page.click("#give-up")
        page.click("#next-deal")
        page.locator("#standing", has_text="game 2 of 1,000").wait_for()
