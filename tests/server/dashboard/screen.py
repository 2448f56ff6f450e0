"""A tab of the dashboard, worked as a person would."""

MARKUP = '<img src=x onerror="document.title=1">'


class Screen:
    def __init__(self, page):
        self.page = page

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def settled(self):
        self.page.wait_for_function("() => !document.querySelector('[aria-busy=true]')")
        return self

    def press(self, name, within="body"):
        self[within].get_by_role("button", name=name, exact=True).first.click()
        return self.settled()

    def start(self, task, seed=0):
        self["[name=task_id]"].select_option(task)
        self["[name=seed]"].fill(str(seed))
        return self.press("Reset")

    def choose(self, name, content):
        self["#file"].set_input_files({"name": name, "mimeType": "text/csv", "buffer": content})
        return self.settled()

    def download(self, button):
        with self.page.expect_download() as started:
            self.press(button)
        return started.value.suggested_filename, started.value.path().read_text()
