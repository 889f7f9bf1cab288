import json
import random
from datetime import date, timedelta

import pytest

from fervor import storage
from tests.support import needs
from tests.support.command import fervor
from tests.support.models import with_keyword_themes
from tests.support.page import Page

COMPLAINT, PRAISE = "Terrible, the worst ever. Never again.", "Wonderful, perfect, I love it!"
LATE = "Awful, the worst ever. My parcel never came. Never again."
MARKUP = "<script>alert(1)</script><img src=x>"
FIRE = f"{MARKUP} It was fine for a while. " + "We used it on most days. " * 30 + "It caught fire."


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    keywords = {"delivery": "parcel", "safety": "fire"}
    storage.save(with_keyword_themes(storage.load()[0].first, keywords), folder)
    return folder


@pytest.fixture(scope="module")
def reviews():
    """Ten weeks. In the last two, Acme's parcels go missing."""
    rng, rows = random.Random(0), []
    for day in range(70):
        for brand in ["Acme", "ACME ", MARKUP] * 8:
            is_late = day >= 56 and brand != MARKUP and rng.random() < 0.25
            text = LATE if is_late else COMPLAINT if rng.random() < 0.2 else PRAISE
            time = str(date(2025, 1, 1) + timedelta(day))
            rows.append({"text": f"{text} Order {len(rows)}.", "brand": brand, "time": time})
    return [*rows, {"text": FIRE, "brand": "Acme", "time": "2025-01-05", "url": "javascript:x"}]


@pytest.fixture
def report(tmp_path, model):
    def run(*files, options=()):
        paths = [tmp_path / f"{n}.jsonl" for n in range(len(files))]
        for path, rows in zip(paths, files, strict=True):
            path.write_text("\n".join(map(json.dumps, rows)))
        out = tmp_path / "new" / "report.html"
        result = fervor("report", *paths, "--model", model, "--json", "--out", out, *options)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout), Page(out)

    return run


def test_it_names_the_brand_and_the_theme_and_quotes_reviews_as_text(report, reviews):
    figures, page = report(reviews)
    assert {change["brand"] for change in figures["changes"]} == {"Acme"}
    change = next(change for change in figures["changes"] if change["label"] == "very_negative")
    assert (change["direction"], change["themes"], change["weeks"]) == ("up", ["delivery"], 2)
    assert [brand["reviews"] for brand in figures["brands"]] == [70 * 16 + 1, 70 * 8]
    assert (figures["urgent_count"], figures["urgent_lately"]) == (1, 0)

    assert (page.text.count(LATE), page.text.count(COMPLAINT)) == (3, 0)
    assert FIRE in page.text
    assert "It caught fire.</mark>" in page.path.read_text("utf-8")
    assert "svg" in page.tags
    assert not {"script", "img", "link"} & set(page.tags)
    assert page.links == []


def test_order_overlap_and_mistyped_dates_change_nothing(report, reviews):
    strays = [{"text": PRAISE, "brand": "Acme", "time": t} for t in ("2205-03-01", "2025-05-01")]
    whole, _ = report(reviews)
    parts, page = report(reviews[:1200], [*strays, *reviews[:700:-1]])
    assert parts["changes"] == whole["changes"] != []
    assert (parts["dates"], parts["reviews"]) == (whole["dates"], whole["reviews"] + 2)
    assert "long after all the others" in page.text


def test_until_gives_the_report_of_an_earlier_day(report, reviews):
    figures, page = report(reviews, options=["--until", "2025-02-20"])
    assert (figures["dates"], figures["changes"]) == (["2025-01-01", "2025-02-20"], [])
    assert "Nothing changed beyond chance" in page.text


def test_undated_reviews_get_the_comparison_alone(report):
    figures, page = report([{"text": text} for text in (COMPLAINT, PRAISE, PRAISE, PRAISE, "")])
    [brand] = figures["brands"]
    assert (figures["changes"], brand["brand"], brand["very_negative"]["share"]) == ([], None, 0.25)
    assert ("table" in page.tags, "svg" in page.tags) == (True, False)
    assert "Left out 1 review(s)" in page.text


@pytest.mark.parametrize("text", [COMPLAINT, "..."])
def test_one_review_is_too_few_to_tell(report, text):
    figures, page = report([{"text": text, "time": "2025-01-01"}])
    assert figures["changes"] == []
    assert "Nothing changed" not in page.text


def test_the_page_never_replaces_its_own_reviews(tmp_path):
    path = tmp_path / "reviews.txt"
    path.write_text(PRAISE)
    assert fervor("report", path, "--out", path).exit_code == 2
    assert path.read_text() == PRAISE


def test_the_page_fits_a_phone_asks_for_nothing_and_is_accessible(report, reviews):
    from axe_playwright_python.sync_playwright import Axe
    from playwright.sync_api import sync_playwright

    chromium, url = needs.program("chromium"), report(reviews)[1].path.as_uri()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page, requests = browser.new_page(viewport={"width": 375, "height": 700}), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(url)
        assert requests == [url]
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        found = Axe().run(page)
        assert not found.violations_count, found.generate_report()


def test_an_urgent_review_with_five_stars_is_quoted_after_the_others(report):
    rows = [
        {"text": "We love it by the fire.", "rating": 5, "time": "2025-01-02"},
        {"text": "It caught fire.", "rating": 1, "time": "2025-01-01"},
    ]
    text = report(rows)[1].text
    assert text.index("It caught fire.") < text.index("We love it by the fire.")
