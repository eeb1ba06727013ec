"""The page plays like the games that people know."""

import pytest

from tests.support import wait_for
from tests.web.browsing import (
    SCREENS,
    after,
    card,
    drag,
    link,
    pile,
    point,
    said,
    serving,
    tap,
    visit,
)

pytestmark = pytest.mark.slow

RUN = """1: QC 9H 8S 7D\n2: KC TS\n3:\n4:\n5: KS QS JS 9S 7S\n6: KH QH JH TH 8H 7H
7: KD QD JD TD 9D 8D\n8: JC TC 9C 8C 7C\ncells:\nfoundations: 6C 6D 6H 6S"""


@pytest.fixture(scope="module")
def address():
    pytest.importorskip("uvicorn")
    with serving() as address:
        yield address


@pytest.fixture(scope="module")
def pages(browser, address):
    """One page for each screen, since opening one costs more than most tests."""
    with (
        visit(browser, address + link("Golf-v0", 1), reduced_motion="reduce") as desktop,
        visit(browser, address + link("Golf-v0", 1), "phone", reduced_motion="reduce") as phone,
    ):
        after(desktop, 0)
        after(phone, 0)
        yield {"desktop": desktop, "phone": phone}


@pytest.fixture(params=SCREENS)
def page(pages, request):
    return pages[request.param]


@pytest.fixture
def desktop(pages):
    return pages["desktop"]


def go(page, fragment):
    page.evaluate("f => { delete document.body.dataset.moves; location.hash = f; }", fragment)
    page.wait_for_selector("body[data-moves]", state="attached")


def lies(page, text, name):
    card(page, text).and_(pile(page, name)).wait_for()


def moves_made(page):
    """Once every tap so far has been dealt with, which the rules' dialog waits for."""
    page.evaluate("document.getElementById('open-rules').click()")
    page.click("#rules-dialog button")
    return int(page.get_attribute("body", "data-moves"))


def test_runs_move_and_cards_stay_where_they_are_put(page):
    def put(text, name):
        drag(page, point(card(page, text)), point(pile(page, name).last))
        lies(page, text, name)

    go(page, link("FreeCell-v0", position=RUN))
    put("9H", "column 2")
    assert "moves=7D%3EC,8S%3EC,9H%3ETS,8S%3E9H,7D%3E8S" in page.url
    page.click("#undo")
    after(page, 0)
    layout = {"7S": "cell 4", "7C": "cell 2", "9H": "column 4", "QC": "cell 1"}
    for text, name in layout.items():
        put(text, name)
    put("QC", "cell 3")  # from cell to cell is no move under the rules
    page.reload()
    for text, name in (layout | {"QC": "cell 3", "7D": "column 4"}).items():
        lies(page, text, name)
    page.click("#undo")
    lies(page, "QC", "column 1")
    put("7S", "column 7")
    lies(page, "7C", "cell 2")
    page.click("#undo")
    lies(page, "7S", "cell 4")


def test_a_typed_move_names_places_as_they_are_drawn(desktop):
    page = desktop
    go(page, link("FreeCell-v0", position=RUN + "\n"))
    page.click("summary")
    for typed, text, name in [
        ("9h to column 4", "7D", "column 4"),
        ("7♠ -> cell 3", "7S", "cell 3"),
        ("7C to column 3", "7C", "column 3"),
    ]:
        page.fill("#move", typed)
        page.press("#move", "Enter")
        lies(page, text, name)
    page.click("summary")


def test_no_tap_is_doubled(page):
    for name, deal, text in ("Golf-v0", 6, "9D"), ("Pyramid-v0", 31, "KH"):
        go(page, link(name, deal))
        box = card(page, text).bounding_box()
        at = box["x"] + 8, box["y"] + 12
        if page.evaluate("navigator.maxTouchPoints"):
            session = page.context.new_cdp_session(page)
            for kind, time in ("Start", 0), ("End", 0.04), ("Start", 0.15), ("End", 0.2):
                touches = [{"x": at[0], "y": at[1]}] if kind == "Start" else []
                event = {"type": f"touch{kind}", "touchPoints": touches, "timestamp": 2e9 + time}
                session.send("Input.dispatchTouchEvent", event)
        else:
            page.mouse.dblclick(*at, delay=60)
        assert moves_made(page) == 1
        assert not page.locator("#message.refused, .chosen").count()


def test_no_tap_is_lost(page):
    go(page, link("Klondike-v0", 0))
    x, y = point(pile(page, "stock"))
    for _ in range(8):
        tap(page, (x, y))
    drag(page, (x, y), (x + 8, y))
    assert moves_made(page) == 9

    go(page, link("SpiderOneSuit-v0", 0))
    tap(page, point(pile(page, "stock").first))
    after(page, 1)
    box = pile(page, "stock").last.bounding_box()
    for _ in range(3):  # where the stock soon is no longer
        tap(page, (box["x"] + box["width"] - 3, box["y"] + 9))
    assert moves_made(page) == 4

    go(page, link("FreeCell-v0", position=RUN))
    box = card(page, "TS").bounding_box()
    drag(page, point(card(page, "9H")), (box["x"] + 8, box["y"] + box["height"] + 30))
    lies(page, "9H", "column 2")


def test_a_refusal_gives_the_rule(page):
    go(page, link("FreeCell-v0", position=RUN))
    drag(page, point(card(page, "7C")), point(card(page, "TS")))
    said(page, "Columns build down in alternating colours, so 7♣ goes onto 8♦ or 8♥.")
    x, y = point(card(page, "KS"))
    drag(page, (x, y), (x, y + 60))
    said(page, "K♠ has no move")
    assert page.evaluate("scrollY") == 0
    page.click("#open-rules")
    assert "There are 4 free cells" in page.inner_text("#rules")
    page.keyboard.press("Escape")


def test_controls_stay_still_and_in_view(page):
    def boxes():
        return page.evaluate(
            """[...document.querySelectorAll('#dock > .row button, #game, #table')]
            .filter((e) => e.offsetParent).map((e) => e.getBoundingClientRect().toJSON())"""
        )

    upright = page.viewport_size
    sideways = {"width": upright["height"], "height": upright["width"]}
    for size in sideways, upright:
        page.set_viewport_size(size)
        go(page, link("Golf-v0", size["width"], ["draw"] * 15))
        before = boxes()
        assert all(box["bottom"] <= size["height"] and box["top"] >= 0 for box in before)
        last = page.locator(".felt").bounding_box()
        assert last["y"] + last["height"] <= size["height"]
        page.click("#hint")
        page.wait_for_selector("#advice button")
        assert boxes() == before
        at = point(page.locator("#buttons button"))
        for _ in range(4):
            tap(page, at)
        assert moves_made(page) == 16
        assert boxes() == before


def test_there_is_always_a_way_back(desktop):
    page = desktop
    go(page, link("Golf-v0", 3, ["draw", "draw"]))
    start = page.url
    for slip in (
        lambda: page.click("#restart"),
        lambda: page.click("#new-deal"),
        lambda: page.select_option("#game", label="Pyramid"),
        lambda: (
            page.click("#open-options"),
            page.get_by_label("A queen may go onto a king").uncheck(),
            page.get_by_role("button", name="Deal with these").click(),
        ),
    ):
        slip()
        after(page, 0)
        page.click("#go-back")
        after(page, 2)
        assert page.url == start
    page.click("#open-position")
    page.fill("#position", "1: 7C")
    page.keyboard.press("Escape")
    page.click("#open-position")
    page.wait_for_selector("#position-dialog[open]")
    assert page.input_value("#position") == "1: 7C"
    page.click("#position-reset")
    assert "stock:" in page.input_value("#position")
    page.keyboard.press("Escape")


@pytest.mark.parametrize("tail", ["dr", "<b>KS", "KS%3", "KS%3EF,draw"])
def test_a_cut_off_link_opens_at_its_last_good_move(desktop, tail):
    go(desktop, f"#game=Klondike-v0&deal=0&moves=AC%3EF,draw,{tail}")
    said(desktop, "move 3 cannot be made")
    assert not desktop.locator("#message *").count()
    assert desktop.url.endswith("deal=0&moves=AC%3EF,draw")


def test_keys_do_what_the_help_says(desktop):
    page = desktop
    go(page, link("FreeCell-v0", "ms1"))
    page.focus("#game")
    page.keyboard.press("s")
    after(page, 1)
    assert page.input_value("#game") == "FreeCell-v0"
    page.keyboard.press("u")
    after(page, 0)

    pile(page, "column 8").last.press("Enter")
    page.wait_for_selector(".target")
    page.keyboard.press("Tab")
    assert "cell 1" in page.get_attribute(":focus", "aria-label")
    page.keyboard.press("Enter")
    after(page, 1)
    movable = {each.get_attribute("aria-label") for each in page.locator(".movable").all()}
    visited = set()
    while page.locator(".felt :focus").count():
        visited.add(page.get_attribute(":focus", "aria-label"))
        page.keyboard.press("Tab")
    assert visited == movable | {"10 of clubs, cell 1"}


def test_the_banner_says_who_won(desktop):
    page = desktop
    text = "".join(f"{n}:\n" for n in range(2, 9)) + "1: KS\nfoundations: KC KD KH QS"
    go(page, link("FreeCell-v0", position=text))
    page.select_option("#agent", "solver")
    page.click("#step")
    wait_for(lambda: page.inner_text("#banner") == "solver won")
    page.click("#undo")
    card(page, "KS").and_(pile(page, "column 1")).dblclick()
    wait_for(lambda: page.inner_text("#banner") == "You won!")
    tap(page, point(card(page, "KH")))
    said(page, "The game is over.")
    go(page, link("Golf-v0", 2))
    assert "solver" not in page.inner_text("#agent")


def test_a_hint_is_said_in_words_and_played_whole(desktop):
    page = desktop
    go(page, link("Klondike-v0", 0, ["draw"] * 9))
    page.select_option("#agent", "policy")
    made = 9
    while True:
        page.click("#hint")
        best = page.locator("#advice b").first.inner_text()
        page.locator("#advice button").first.dblclick()
        before, made = made, moves_made(page)
        if "then" in best:
            break
        assert made == before + 1
    draws, last = page.url.split("moves=")[1].split(",")[before:-1], page.url.split(",")[-1]
    times = {1: "draw", 2: "draw twice"}.get(len(draws), f"draw {len(draws)} times")
    assert set(draws) == {"draw"}
    assert best.startswith(f"{times}, then {last[0]}".replace("then T", "then 10"))
    page.click("#undo")
    after(page, before)


def test_someone_at_a_real_table_says_which_card_turned(page):
    go(page, link("Golf-v0", 4))
    page.click("#open-position")
    columns = "".join(f"{number}:\n" for number in range(2, 8))
    page.fill("#position", f"1: 7C\n{columns}waste: ??x45 5H\nstock: ??x5")
    page.get_by_role("button", name="Set it up and advise").click()
    page.locator("#advice button", has_text="draw").click()
    cards = page.locator("#turned-cards")
    assert cards.get_by_role("button", name="7♣").is_disabled()
    assert pile(page, "waste").get_attribute("data-card") == "##"
    cards.get_by_role("button", name="K♠").click()
    lies(page, "KS", "waste")
    page.click("#undo")
    page.fill("#turned", "7c")
    page.press("#turned", "Enter")
    page.locator("#turned-dialog [role=alert]", has_text="7C").wait_for()
    page.fill("#turned", "8h")
    page.press("#turned", "Enter")
    page.locator("#advice button", has_text="7♣").wait_for()
    page.reload()
    lies(page, "8H", "waste")
    tap(page, point(pile(page, "stock")))
    page.click("#turned-random")
    page.wait_for_selector("#turned-dialog", state="hidden")
    assert pile(page, "waste").get_attribute("data-card") != "##"
