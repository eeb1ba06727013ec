"""Real Chromium, as a reader or a player would use it."""

from contextlib import contextmanager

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


def scrolls_sideways(page):
    """A phone widens its window to fit the page, so that is measured against the screen."""
    return page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]
