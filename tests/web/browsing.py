"""Real Chromium, as a reader or a player would use it."""

import re
import threading
from contextlib import contextmanager
from urllib.parse import quote

SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True},
}


@contextmanager
def visit(browser, address, screen="desktop", **settings):
    """A page that must raise no error, and load nothing from outside `address`."""
    with browser.new_context(**SCREENS[screen], **settings) as context:
        page, errors, requests = context.new_page(), [], []
        page.set_default_timeout(180_000)  # a first request may have to compile
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        yield page
        assert errors == []
        assert [url for url in requests if not url.startswith(address.partition("#")[0])] == []


@contextmanager
def serving(**flags):
    """The address of a server in this process, where the games are already compiled."""
    from solitaire_agents.web.opening import open_table
    from solitaire_agents.web.server import address_of, listen, make_server

    with listen(0) as listener:
        server = make_server(open_table(**flags))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield address_of(listener)
        finally:
            server.should_exit = True
            thread.join()


def link(name, deal=None, moves=(), position=None):
    start = f"deal={deal}" if position is None else f"position={quote(position)}"
    return f"#game={name}&{start}&moves={','.join(map(quote, moves))}"


def after(page, moves):
    page.wait_for_selector(f"body[data-moves='{moves}']", state="attached")


def said(page, words):
    page.locator("#message", has_text=words).wait_for()


def card(page, text):
    return page.locator(f".felt [data-card='{text}']:not([inert])")


def pile(page, name):
    """The elements of a pile's cards, found as a screen reader would find them."""
    name = re.escape(name)
    return page.locator(".felt").get_by_label(re.compile(f", {name}$|^{name}, empty$"))


def point(element):
    """Near its top left corner, which shows even in a fanned pile."""
    box = element.bounding_box()
    return box["x"] + min(8, box["width"] / 2), box["y"] + 4


def drag(page, start, end):
    """By finger on a phone, and else by mouse."""
    if not page.evaluate("navigator.maxTouchPoints"):
        page.mouse.move(*start)
        page.mouse.down()
        page.mouse.move(*end, steps=2)
        page.mouse.up()
        return
    session = page.context.new_cdp_session(page)
    middle = [(one + other) / 2 for one, other in zip(start, end, strict=True)]
    for kind, at in ("Start", [start]), ("Move", [middle]), ("Move", [end]), ("End", []):
        touches = [{"x": x, "y": y} for x, y in at]
        session.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})


def tap(page, at):
    touch = page.evaluate("navigator.maxTouchPoints")
    (page.touchscreen.tap if touch else page.mouse.click)(*at)


def scrolls_sideways(page):
    """A phone widens its window to fit the page, so that is measured against the screen."""
    return page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]
