import re
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solitaire_agents import bench
from solitaire_agents.benchmark.charts import round_ticks
from solitaire_agents.benchmark.records import read_records
from tests.web.browsing import scrolls_sideways, visit

LABEL = "<img src=x onerror=alert(1)> & a name too long for one line of a phone"


@given(st.floats(-100, 100), st.floats(0.001, 100))
def test_ticks_are_few_and_round_and_cover_the_figures(low, width):
    ticks = round_ticks(low, low + width)
    assert 3 <= len(ticks) <= 7
    assert 0 in ticks
    assert ticks[0] <= low + 1e-6 and low + width - 1e-6 <= ticks[-1]
    assert re.fullmatch(r"[125]\.000e.*", f"{ticks[1] - ticks[0]:.3e}")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "screen"), [("KlondikeDrawOne-v0", "desktop"), ("Crossword-v0", "phone")]
)
def test_a_reader_can_follow_games_and_save_charts(browser, tmp_path, name, screen):
    summary = bench(name, {"ppo": "ppo", LABEL: "random"}, 8, tmp_path)
    with visit(browser, (tmp_path / "report.html").as_uri(), screen) as page:
        assert f"{summary.agents[0].win_rate.value:.2%}" in page.inner_text("table")
        assert page.locator("svg rect.bar").count() == 2
        assert not page.locator("img").count()
        assert not scrolls_sideways(page)
        assert page.locator("svg .tick").first.bounding_box()["height"] > 12
        with page.expect_download() as saved:
            page.get_by_role("link", name="Save as SVG: Games won").click()
        words = " ".join(ElementTree.parse(saved.value.path()).getroot().itertext()).split()
        assert LABEL in " ".join(words)

        deal = int(re.match(r"Deal (\d+)", page.inner_text("#game"))[1])
        moves = {r.agent: r.moves for r in read_records(tmp_path)[1] if r.deal == deal}
        parting = next(n for n, (a, b) in enumerate(zip(*moves.values(), strict=False)) if a != b)
        winner = page.locator("#sides > div").first
        assert winner.locator(".moves button").all_inner_texts() == moves["ppo"]
        page.click("#differ")
        current = page.locator(".moves [aria-current]").all_inner_texts()
        assert current == [moves["ppo"][parting], moves[LABEL][parting]]
        winner.locator(".moves button").nth(2).click()
        assert "ppo (won): move 3 of" in winner.inner_text()
        page.click("#back")
        assert f"Last move {moves['ppo'][1]}" in winner.inner_text()

        page.click("#last")
        assert "Won" in winner.inner_text()
        page.locator("#move").fill(str(len(moves["ppo"]) - 3))
        page.select_option("#speed", "30")
        page.click("#play")
        winner.get_by_text("Won", exact=True).wait_for()
        page.select_option("#game", "1")
        assert "move 0 of" in winner.inner_text()
        assert page.inner_text("#play") == "Play"

        heading = page.inner_text("#parting"), page.inner_html("#sides .felt")
        page.goto("about:blank")
        page.go_back()
        assert page.input_value("#game") == "1"
        assert (page.inner_text("#parting"), page.inner_html("#sides .felt")) == heading

        page.click("#last")
        page.locator("#sides").evaluate("sides => sides.scrollIntoView(false)")
        room = page.viewport_size
        for box in [each.bounding_box() for each in page.locator("#sides h3, .felt").all()]:
            assert box["y"] > page.locator("#move").bounding_box()["y"]
            assert box["y"] + box["height"] <= room["height"]
        boxes = "cells => cells.map(cell => cell.getBoundingClientRect().toJSON())"
        assert max(box["right"] for box in page.locator("td").evaluate_all(boxes)) <= room["width"]
        for one, other in combinations(winner.locator(".label").evaluate_all(boxes), 2):
            across = min(one["right"], other["right"]) - max(one["left"], other["left"])
            assert across <= 0 or abs(one["top"] - other["top"]) > 5
