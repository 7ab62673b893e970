import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)
# Chromium draws parts of each new window as web pages, unseen, and that costs more than most tests.
_UNUSED_FEATURES = (
    "InitialWebUI,PreloadTopChromeWebUI,SpareRendererForSitePerProcess,"
    "WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,WebUIOmniboxPopup,WebUIReloadButton"
)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("There is no chromium on PATH. Install it to test the web app.")
    options = ["--disable-gpu", f"--disable-features={_UNUSED_FEATURES}"]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=options) as browser:
        yield browser


@pytest.fixture
def open_app(browser):
    """`open_app(vault)` gives a signed-in page. The test fails on any script error, or request to another place."""
    faults = []
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:

        def open_app(vault):
            vault.port = vault.listen()
            origin, issued = f"http://127.0.0.1:{vault.port}/", vault.call("browser_sign_in")
            page = context.new_page()
            page.on("pageerror", lambda error: faults.append(error.stack))
            page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
            page.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
            page.goto(f"{origin}?vault={issued['vault']}#sign-in={issued['code']}")
            expect(page.get_by_role("button", name="Commit")).to_be_visible()
            return page

        yield open_app
    assert faults == []
