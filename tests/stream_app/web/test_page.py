"""The page in Chromium, served by a real worker that has seen the sample reviews."""

import json
import re

import pytest
from playwright.sync_api import expect, sync_playwright

from fervor import Classifier
from fervor_cli.demo import REVIEWS
from tests.support import needs
from tests.support.stream import ANGRY, GLAD

expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")
def browser():
    chromium = needs.program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def worker(browser, module_stream):
    module_stream.send(REVIEWS.read_bytes().splitlines())
    return module_stream.start_worker()


@pytest.fixture
def page(browser, worker):
    """It must raise no error, and ask nothing of any other server."""
    page, faults = browser.new_page(), []
    page.set_default_timeout(90_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
    page.goto(worker.url)
    expect(page.locator("#feed li").first).to_be_visible()
    yield page
    page.close()
    assert faults == []


def test_a_new_alert_shows_with_its_evidence_and_is_there_after_a_reload(page, module_stream):
    text = f"😡😡 {ANGRY}"
    page.get_by_label("Brand", exact=True).fill("fresh")
    expect(page.locator("#feed li")).to_have_count(0)
    module_stream.send([{"text": text, "brand": "Fresh Foods", "rating": 5}])
    evidence = sorted(Classifier.load().explain(text).evidence, key=lambda phrase: phrase.start)
    for _ in range(2):
        expect(page.locator("#feed .text")).to_have_text([text])
        expect(page.locator("#feed mark")).to_have_text([phrase.text for phrase in evidence])
        expect(page.locator("#feed li")).to_contain_text("The stars contradict the text")
        page.reload()


def test_a_brands_chart_marks_its_spike_and_filters_the_feed(page):
    chart = page.locator("#brands li", has_text="Quillpay")
    expect(chart.get_by_role("img")).to_have_accessible_name(re.compile("1 spike marked"))
    chart.get_by_role("button").click()
    expect(page.locator("#brands li")).to_have_count(1)
    expect(page.locator("#feed li").filter(has_not_text="Quillpay")).to_have_count(0)
    expect(page.locator("#feed .spike")).to_contain_text("login code")


def test_it_works_with_the_keyboard_alone(page):
    page.keyboard.press("Tab")
    page.keyboard.type("Tarnfoot")
    for key in "Tab", "ArrowRight", "ArrowRight", "Tab":
        page.keyboard.press(key)
    expect(page.locator("#feed .very_positive", has_text="Tarnfoot").first).to_be_visible()
    expect(page.locator("#feed .very_negative")).to_have_count(0)
    page.keyboard.insert_text(GLAD)
    expect(page.locator("#verdict")).to_contain_text("Very positive")
    page.keyboard.press("Control+A")
    page.keyboard.insert_text(
        "Der Flug hatte fünf Stunden Verspätung und niemand hat uns informiert."
    )
    expect(page.locator("#verdict")).to_contain_text("not trained on this language")


def test_markup_and_script_links_stay_text_and_fit_a_phone(page, module_stream):
    markup = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'</script>"
    review = {
        "text": f"{markup} {'w' * 200} {ANGRY * 100}",
        "title": markup,
        "brand": f"Marked{markup}",
    }
    links = "javascript:document.title='run'", "https://example.com/review"
    module_stream.send(review | {"url": url} for url in links)
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_label("Brand", exact=True).fill("Marked")
    expect(page.locator("#feed h3")).to_have_text([markup] * 2)
    expect(page.locator("#brands .brand")).to_have_text([review["brand"]])
    expect(page.locator("#feed a")).to_have_attribute("href", links[1])
    assert page.locator("main img, main script").count() == 0
    assert page.title() == "Fervor"
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_under_a_flood_the_feed_stays_short_and_can_be_paused(page, worker, module_stream):
    page.get_by_label("Brand", exact=True).fill("Flood")
    expect(page.locator("#feed li")).to_have_count(0)
    page.get_by_role("button", name="Pause").click()
    module_stream.send({"text": f"{n} {ANGRY}", "brand": "Flood"} for n in range(5000))
    module_stream.wait_until_done()
    assert json.loads(worker.get("/api/feed?brand=Flood")[1])["items"]
    expect(page.locator("#feed li")).to_have_count(0)
    page.get_by_role("button", name="Resume").click()
    expect(page.locator("#feed li")).to_have_count(60)


def test_a_worker_that_scored_none_of_it_shows_the_whole_stream(page, module_stream):
    other = module_stream.start_worker(web_token="open-sesame")
    assert other.get("/api/feed")[0] == 401
    page.goto(f"{other.url}/?token=open-sesame")
    expect(page.locator("#feed li").first).to_be_visible()
    expect(page.locator("#brands")).to_contain_text("Quillpay")
    assert "open-sesame" not in page.url + other.log.read_text()
    other.stop()
    expect(page.get_by_role("status").first).to_have_text("The worker does not answer.")
