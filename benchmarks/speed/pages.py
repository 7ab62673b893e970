"""Time the web app's pages in Chromium: from a change of address until the frame that shows the content."""

import shutil
from collections import defaultdict
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

from benchmarks.speed.report import Failure, milliseconds, print_table, spread
from benchmarks.speed.served import Served

_REPEATS = 5
_VISIT = """async ([name, query]) => {
  const start = performance.now();
  location.hash = `#/${name}?${query}`;
  const page = () => document.querySelector(`.${name}-page`);
  const isShown = () => page()?.childElementCount && !page().querySelector("[role=progressbar]");
  while (!isShown()) await new Promise(requestAnimationFrame);
  return [(performance.now() - start) / 1000, page().querySelector("[role=alert]")?.textContent];
}"""


def _addresses(served: Served) -> dict[str, dict[str, str]]:
    samples = served.samples
    return {
        "board": {},
        "ask": {"q": samples.notes_question()},
        "symbol": {"q": samples.id_of(samples.hubs)},
        "file": {"id": next(samples.hubs).file},
        "notes": {"note": next(samples.notes)},
        "review": {},
        "drift": {},
        "memory": {},
        "decision": {"id": served.facts[next(samples.numbers) % len(served.facts)]},
        "settings": {},
    }


def time_pages(served: Served) -> None:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        print("\nThe pages were not timed, as there is no chromium on PATH.")
        return
    served.client.ask("adopt_map")
    issued, times = served.form.call("browser_sign_in"), defaultdict(list)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.goto(f"http://127.0.0.1:{served.form.port}/?vault={issued['vault']}#sign-in={issued['code']}")
        page.get_by_role("link", name="Settings", exact=True).click()
        for _ in range(1 + min(served.repeats, _REPEATS)):
            for name, parameters in _addresses(served).items():
                duration, problem = page.evaluate(_VISIT, [name, urlencode(parameters)])
                if problem:
                    raise Failure(f"The {name} page says: {problem}")
                times[name].append(duration)
    rows = [(name.capitalize(), milliseconds(first), *spread(rest)) for name, (first, *rest) in times.items()]
    print_table("Pages, in ms", ["Page", "First visit", "Median", "95%"], rows)
