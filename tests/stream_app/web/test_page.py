"""The page in Chromium, served by a real worker that has seen the sample reviews."""

import json
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from fervor import Classifier
from fervor_cli.demo import REVIEWS
from fervor_cli.process import frozen
from tests.support import needs
from tests.support.stream import ANGRY, GLAD

expect.set_options(timeout=90_000)
FIRE = "It came on Monday. The charger caught fire in the night."


@pytest.fixture(scope="module")
def browser():
    chromium = needs.program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def worker(browser, module_stream, model):
    module_stream.send(REVIEWS.read_bytes().splitlines())
    return module_stream.start_worker(database=str(module_stream.directory / "db"), model=model)


@pytest.fixture
def visit(browser, worker):
    """Opens an address in a new browser. It must raise no error, and ask no other server."""
    contexts, faults = [], []

    def visit(query="", url=worker.url, **options):
        contexts.append(context := browser.new_context(**options))
        context.set_default_timeout(90_000)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("request", lambda r: r.url.startswith((url, "about:")) or faults.append(r.url))
        page = context.new_page()
        page.goto(f"{url}/?{query}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def send(module_stream, request):
    """Sends texts under a brand of the test's own, and returns the filter for that brand."""

    def send(*texts, **fields):
        brand, time = request.node.name, "2025-03-20T12:00:00Z"
        module_stream.send({"text": t, "brand": brand, "time": time} | fields for t in texts)
        return f"brand={brand}"

    return send


def cards(page):
    return page.locator("#feed > li")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_an_urgent_alert_comes_first_and_each_shows_its_evidence(visit, send, model):
    text = f"😡😡 {ANGRY}"
    page = visit(send(text, FIRE, rating=5))
    expect(page.locator("#feed .text")).to_have_text([FIRE, text])
    urgent, angry = cards(page).all()
    expect(urgent).to_contain_text("Urgent: safety")
    expect(urgent.locator("mark")).to_have_text("The charger caught fire in the night.")
    evidence = sorted(Classifier.load(model).explain(text).evidence, key=lambda p: p.start)
    expect(angry.locator("mark")).to_have_text([phrase.text for phrase in evidence])
    expect(angry).to_contain_text("The stars contradict the text")
    angry.locator(".time").click()
    expect(page.locator("#pinned .text")).to_have_text(text)


def test_a_moderator_works_by_keyboard_and_a_colleague_sees_it(visit, send):
    own = send(*(f"{ANGRY} Order {n}." for n in range(3)))
    ana, ben = visit(own), visit(f"{own}&status=all")
    expect(cards(ana)).to_have_count(3)
    press(ana, "j", "n")
    press(ana, *"Refunded", "Tab", *"Ana", "Enter")
    expect(cards(ben).first).to_contain_text(re.compile("Handled by Ana, .*Refunded"))
    expect(cards(ana).nth(1)).to_be_focused()
    press(ana, "w", "Enter")
    expect(cards(ben).nth(1)).to_contain_text("The right label is neither")
    with ana.expect_download() as download:
        ana.get_by_text("Export verdicts").press("Enter")
    [verdict] = map(json.loads, download.value.path().read_text().splitlines())
    assert (verdict["text"], verdict["label"]) == (
        cards(ana).nth(1).locator(".text").inner_text(),
        "neither",
    )
    press(ana, "u")
    expect(cards(ben).nth(1)).to_contain_text("Reopened by Ana")
    expect(cards(ana).nth(1)).to_be_focused()
    press(ana, "c")
    expect(cards(ben).nth(1)).to_contain_text("The right label is very negative")
    press(ana, "k", "r")
    expect(cards(ben).nth(1).get_by_text("Reopened by Ana")).to_have_count(2)
    cards(ana).nth(1).get_by_role("button", name="Right label").click()
    expect(cards(ben).nth(1).get_by_text("The right label is very negative")).to_have_count(2)
    press(ana, "k", "r")
    expect(ben.locator("#feed .handled")).to_have_count(1)
    press(ana, "x", "j", "x", "e")
    expect(ana.locator("#summary")).to_have_text("0 open alerts")
    expect(ben.locator("#feed .handled")).to_have_count(3)
    cards(ana).first.get_by_text("Erase").press("Enter")
    press(ana, "Enter")
    expect(cards(ben)).to_have_count(2)


def test_a_flood_moves_nothing_while_paused_and_all_of_it_can_be_reached(visit, send):
    page = visit(send(ANGRY))
    expect(cards(page)).to_have_count(1)
    page.get_by_role("button", name="Pause").click()
    send(*(f"{ANGRY} Order {n}." for n in range(129)))
    expect(page.locator("#summary")).to_have_text("130 open alerts")
    expect(cards(page)).to_have_count(1)
    page.get_by_role("button", name="Show 129 new").click()
    expect(cards(page)).to_have_count(50)
    page.get_by_label("Select all that are shown").check()
    for count in 100, 130:
        page.locator("#footer").scroll_into_view_if_needed()
        expect(cards(page).nth(count - 1)).to_be_attached()
    assert len(set(page.locator("#feed .text").all_inner_texts())) == 130
    expect(page.get_by_role("button", name="Resume")).to_be_in_viewport()
    page.reload()
    page.get_by_label("Select all that are shown").check()
    page.get_by_text("Select all 130").click()
    page.get_by_text("130 selected").wait_for()
    press(page, "Enter")
    page.keyboard.type("Ana\n")
    expect(page.locator("#summary")).to_have_text("0 open alerts")


def test_it_says_what_is_new_since_the_last_visit(visit, send):
    page = visit(send(ANGRY))
    expect(cards(page)).to_have_count(1)
    again, url = page.context.new_page(), page.url
    page.close()
    send(GLAD)
    again.goto(url)
    again.get_by_text("1 new since your last visit").click()
    expect(again.locator("#feed .text")).to_have_text([GLAD])


def test_a_brand_is_exact_keeps_the_focus_and_back_undoes_each_filter(visit, send):
    for number in 1, 10, 11:
        send(f"{ANGRY} Zebra.", f"{GLAD} The zebra parcel.", brand=f"Shop {number}")
    page = visit()
    page.get_by_label("Search the reviews").fill("zebras")
    expect(cards(page)).to_have_count(6)
    brand = page.get_by_role("link", name="Shop 1", exact=True).first
    brand.press("Enter")
    expect(page.locator("#feed .brand")).to_have_text(["Shop 1"] * 2)
    expect(page.locator("#feed .brand:focus")).to_have_count(1)
    page.get_by_label("Theme").select_option("delivery")
    expect(cards(page)).to_have_count(1)
    page.locator("[name=to]").fill("2025-03-18")
    expect(page.locator("#end")).to_have_text("No alert matches.")
    for count in 1, 2, 6:
        page.go_back()
        expect(cards(page)).to_have_count(count)


def test_a_brands_chart_has_its_values_and_leads_to_the_reviews_behind_its_spike(visit):
    page = visit("view=brands&order=name&days=90")
    chart = page.locator("#trends > li", has_text="Quillpay")
    expect(chart.get_by_role("img")).to_have_accessible_name(re.compile(r"[1-9] spikes? marked"))
    names = page.locator("#trends .brand").all_inner_texts()
    assert names == sorted(names, key=str.casefold)
    chart.get_by_text("Values").press("Enter")
    expect(chart.get_by_role("table")).to_contain_text("%")
    chart.get_by_role("link", name="Spike of complaints").first.press("Enter")
    expect(page.locator("#pinned")).to_contain_text("It began Mar 2")
    extreme = int(page.locator("#pinned h3").inner_text().split()[0])
    expect(page.locator("#summary")).to_have_text(f"{extreme} reviews behind it")
    expect(page.locator("#summary")).to_be_focused()
    expect(page.locator("#feed .brand")).to_have_text(["Quillpay"] * extreme)


def test_a_long_review_is_whole_markup_stays_text_and_all_fits_a_phone(visit, send):
    markup = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'</script>"
    text = f"{markup} {'w' * 200} {ANGRY * 120} Quokka."
    links = "javascript:document.title='run'", "https://example.com/review"
    for url in links:
        send(text, title=markup, brand=f"Marked{markup}", url=url)
    page = visit("search=quokka", viewport={"width": 375, "height": 667})
    expect(page.locator("#feed h3")).to_have_text([markup] * 2)
    expect(page.locator("#feed h3").first).to_be_in_viewport()
    expect(page.get_by_role("link", name="Open the review")).to_have_attribute("href", links[1])
    press(page, "j", "o")
    shown = page.locator("#feed .text").first
    assert shown.inner_text() == text
    assert shown.evaluate("node => node.scrollHeight <= node.clientHeight")
    for view in "Inbox", "Brands":
        page.get_by_role("link", name=view, exact=True).click()
        expect(page.locator(".brand:visible").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert page.locator("main img, main script").count() == 0
    assert page.title() == "Fervor"


def test_a_text_can_be_tried_and_an_empty_box_gets_an_answer(visit):
    page = visit("view=try")
    page.get_by_role("button", name="Score").click()
    expect(page.locator("#result")).to_have_text("Type or paste a review first.")
    page.get_by_label("A review to score").fill(GLAD)
    expect(page.locator("#result")).to_contain_text("Very positive")


@pytest.mark.parametrize("scheme", ["light", pytest.param("dark", marks=pytest.mark.slow)])
def test_axe_finds_no_fault_in_any_view(visit, send, scheme):
    send(FIRE, ANGRY, GLAD, brand="Quillpay", rating=5)
    page = visit("brand=Quillpay&from=2025-03-20&status=all", color_scheme=scheme)

    def check(ready):
        expect(page.locator(ready).first).to_be_visible()
        results = Axe().run(page)
        assert results.violations_count == 0, results.generate_report()

    expect(page.locator("#feed .spike").first).to_be_visible()
    press(page, "j", "x", "w")
    check("dialog[open]")
    page.get_by_label("Your name").first.fill("Ana")
    press(page, "Enter")
    check("#feed .history li")
    page.get_by_role("link", name="Brands").click()
    check("#trends li")


def test_the_status_is_not_live_or_paused_while_the_worker_is_frozen(visit, worker):
    live, paused = visit(), visit()
    paused.get_by_role("button", name="Pause").click()
    expect(live.locator("#status")).to_have_text("Live")
    expect(paused.locator("#status")).to_have_text("Paused")
    with frozen([worker]):
        for page in live, paused:
            expect(page.locator("#status")).to_have_text("Not live")
            expect(page.locator("#problem")).to_have_text("The worker does not answer.")
    expect(live.locator("#status")).to_have_text("Live")


def test_a_page_of_another_origin_cannot_cause_a_write(browser, worker):
    page, marks = browser.new_page(), f"{worker.url}/inbox/marks"
    page.goto(f"{worker.url}/healthz".replace("127.0.0.1", "localhost"))
    body = json.dumps({"alert_ids": [], "action": "handled", "author": "Ana"})
    with page.expect_response(marks) as answer:
        script = "([url, body]) => { navigator.sendBeacon(url, body) }"
        page.evaluate(script, [marks, body])
    assert answer.value.status == 403
    page.close()


def test_with_no_database_any_worker_shows_all_alerts_and_says_what_it_covers(
    visit, send, module_stream
):
    own = send(*(f"{ANGRY} Order {n}." for n in range(84)))
    module_stream.wait_until_done()
    other = module_stream.start_worker(web_token="open-sesame")
    assert other.get("/inbox/alerts")[0] == 401
    page = visit(f"{own}&token=open-sesame", other.url)
    expect(page.locator("#summary")).to_have_text("84 open alerts")
    expect(page.locator("#coverage")).to_contain_text("This covers every alert on Kafka's topics.")
    expect(page.get_by_role("button", name="Mark handled")).to_have_count(0)
    change = {"alert_ids": [], "action": "handled", "author": "Ana"}
    assert page.request.post(f"{other.url}/inbox/marks", data=change).status == 409
    page.get_by_role("link", name="Report").click()
    expect(page.frame_locator("iframe").get_by_role("table").first).to_contain_text("Quillpay")
    assert "open-sesame" not in page.url + other.log.read_text()
