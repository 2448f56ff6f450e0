"""A tab of the dashboard, worked as a person would."""

import time
from contextlib import contextmanager

MARKUP = '<img src=x onerror="document.title=1">'

_SETTLED = """() => document.querySelector('section:not([hidden])[aria-busy=false]')?.id
    === `${location.hash.match(/\\w+/)?.[0] ?? 'play'}-view`"""


class Screen:
    def __init__(self, page):
        self.page = page

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def settled(self):
        self.page.wait_for_function(_SETTLED)
        return self

    def button(self, name, within="body"):
        return self[within].get_by_role("button", name=name, exact=True).first

    def press(self, name, within="body"):
        self.button(name, within).click()
        return self.settled()

    def pick(self, label, option):
        self[f"select[data-key={label}]"].select_option(option)
        return self.settled()

    def enter(self, selector, text, key="Enter"):
        self[selector].fill(text)
        self[selector].press(key)
        return self.settled()

    def reload(self):
        self.page.reload()
        return self.settled()

    def press_enter_twice(self):
        """A fifth of a second apart by the keys' own clock, with the answer in between."""
        keys = self.page.context.new_cdp_session(self.page)
        now = time.time()
        for moment in (now, now + 0.2):
            enter = {"type": "keyDown", "key": "Enter", "text": "\r", "timestamp": moment}
            keys.send("Input.dispatchKeyEvent", enter)
            self.settled()
        return self

    def visit_the_api_and_return(self):
        self.page.get_by_role("link", name="API").click()
        self.page.wait_for_url("**/docs", wait_until="commit")
        self.page.go_back()
        return self.settled()

    def choose(self, name, content):
        self["#file"].set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})
        return self.settled()

    def download(self, button):
        with self.page.expect_download() as started:
            self.press(button)
        return started.value.suggested_filename, started.value.path().read_text()

    def lose_next_answer(self, pattern):
        """The request reaches the server, but its answer never comes back."""
        self.page.route(pattern, lambda route: (route.fetch(), route.abort()), times=1)

    @contextmanager
    def holding_next_request(self, pattern):
        """The request goes out when the block ends."""
        held = []
        self.page.route(pattern, lambda route: held.append(route), times=1)
        with self.page.expect_request(pattern):
            yield
        while not held:
            self.page.wait_for_timeout(10)
        held[0].continue_()
