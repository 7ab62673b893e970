"""Judge the arrows that a board page has drawn."""

_SAMPLES = """() => [...document.querySelectorAll(".arrow .line")].map((line) => {
  const length = line.getTotalLength();
  return Array.from({ length: 59 }, (_, step) => {
    const { x, y } = line.getPointAtLength((length * (step + 1)) / 60).matrixTransform(line.getScreenCTM());
    return [x, y];
  });
})"""
_CARDS = """() => [...document.querySelectorAll(".card")].map((card) => card.getBoundingClientRect().toJSON())"""


def arrows_over_cards(page):
    cards = page.evaluate(_CARDS)
    return sum(
        any(c["left"] + 1 < x < c["right"] - 1 and c["top"] + 1 < y < c["bottom"] - 1 for x, y in line for c in cards)
        for line in page.evaluate(_SAMPLES)
    )


def unclickable_arrows(page):
    def is_selected_by(number, point):
        page.mouse.click(*point)
        return page.locator(".arrow").nth(number).get_attribute("aria-pressed") == "true"

    lines = enumerate(page.evaluate(_SAMPLES))
    return [number for number, line in lines if not any(is_selected_by(number, line[at]) for at in (30, 15, 45, 5, 54))]
