"""The main flows, in real Chromium."""

from pathlib import Path

from playwright.sync_api import expect

from pipelines import review
from pipelines.store import Store
from tests import newsroom

pytest_plugins = ["tests.web_fixtures"]
CLAIM = "Garlic water cures COVID-19."
ARTICLE = newsroom.text_of(newsroom.LURID)
SMALL_PHONE = {"viewport": {"width": 320, "height": 640}, "has_touch": True}


def decisions():
    with Store("corpus.db") as store:
        found = review.browse(store, decided=True).documents
    return {document.facts.title: document.decision for document in found}


def check(page, text):
    page.get_by_label("A text, a claim or a URL").fill(text)
    page.get_by_role("button", name="Check").click()
    page.wait_for_url("**/check")


def test_checking_by_keyboard_shows_the_verdict_and_then_the_evidence(web, visit):
    page, held = visit(web.url), []
    page.route("**/check/evidence", lambda route: held.append(route))
    expect(page.get_by_role("textbox")).to_be_focused()
    page.keyboard.insert_text(CLAIM)
    with page.expect_request("**/check/evidence"):
        page.keyboard.press("Control+Enter")
    expect(page.locator(".verdict")).to_contain_text("not a fact-check")
    expect(page.get_by_text("Reading papers and fact-checks")).to_be_visible()

    held[0].continue_()
    expect(page.locator(".claim")).to_contain_text("Fennick Fact Desk")
    expect(page.locator(".finding").first).to_contain_text("Refutes")


def test_a_phrase_leads_to_its_mark_and_failed_evidence_spoils_nothing(web, visit):
    page = visit(web.url)
    page.route("**/check/evidence", lambda route: route.abort())
    check(page, ARTICLE)
    expect(page.get_by_text("KI2TE did not answer")).to_be_visible()
    expect(page.get_by_role("button", name="Look for evidence")).to_be_visible()
    phrase = page.locator(".weights a[href^='#']").last
    phrase.click()
    expect(page.locator("mark:target")).to_have_text(phrase.inner_text())
    expect(page.locator("mark:target")).to_be_in_viewport()
    lines = page.locator(".legend mark").evaluate_all(
        "marks => marks.map(mark => getComputedStyle(mark).textDecorationStyle)"
    )
    assert lines == ["wavy", "solid"]


def test_one_key_decides_each_case_and_another_undoes_it(web, visit):
    page = visit(f"{web.url}/review")
    titles = page.locator(".case h2").all_inner_texts()
    listed = [
        "fake" if title in (story.title for story in newsroom.MISLABELLED["fake"]) else "real"
        for title in titles
    ]
    other = {"real": "fake", "fake": "real"}
    # Typed faster than the server answers.
    page.keyboard.type("crx")
    expect(page.locator(".case.decided")).to_have_count(3)
    expect(page.locator(".case").nth(3)).to_be_focused()
    decided = dict(zip(titles, [listed[0], other[listed[1]], "exclude"], strict=False))
    assert decisions() == decided

    page.keyboard.type("ukku")
    expect(page.locator(".case.decided")).to_have_count(1)
    assert decisions() == {titles[1]: decided[titles[1]]}
    page.reload()
    expect(page.locator(".case h2")).to_have_text([titles[0], *titles[2:]])
    page.keyboard.type("jo")
    expect(page.locator(".case").nth(1).locator("details")).to_have_attribute("open", "")


def test_a_decision_that_was_not_saved_says_so(web, visit):
    page = visit(f"{web.url}/review")
    page.route("**/review/*", lambda route: route.abort())
    page.get_by_role("button", name="Exclude").first.click()
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    assert (page.locator(".case.decided").count(), decisions()) == (0, {})


def test_the_main_flows_need_no_script(web, visit):
    page = visit(web.url, java_script_enabled=False)
    check(page, CLAIM)
    page.get_by_role("button", name="Look for evidence").click()
    expect(page.locator(".claim")).to_contain_text("Fennick Fact Desk")
    page.get_by_role("link", name="Review").click()
    page.get_by_role("button", name="Exclude").first.click()
    expect(page.locator(".case")).to_have_count(3)
    page.get_by_role("link", name="Decided").click()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("No decisions yet")).to_be_visible()


def test_from_the_funnel_to_a_document_that_was_set_aside(web, visit):
    page = visit(f"{web.url}/corpus")
    page.get_by_role("link", name="Ambiguous rating").click()
    expect(page.locator(".documents li")).to_have_count(3)
    page.get_by_role("searchbox").fill("mask")
    page.keyboard.press("Enter")
    expect(page.locator(".documents li")).to_have_count(1)
    page.locator(".documents h2 a").click()
    expect(page.locator("main")).to_contain_text("Missing context")
    page.get_by_role("button", name="Label fake").click()
    expect(page.locator("#label")).to_contain_text("by a person")


def test_signing_in_and_trying_the_api(web, start_web, visit):
    token = "a-token-for-these-tests"
    page = visit(f"{start_web(serve_token=token).url}/docs")
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Try it").first.click()
    expect(page.locator("output").first).to_contain_text("p_fake")


def test_no_page_is_wider_than_a_small_phone(web, cli, visit):
    def overflow():
        return page.evaluate("document.documentElement.scrollWidth - innerWidth")

    cli("evaluate", "--dataset", "news", "--method", "controls", "--subset", "none")
    web.post(web.decision_path(40), data={"decision": "exclude"})
    page = visit(web.url, **SMALL_PHONE)
    assert overflow() == 0
    check(page, f"{CLAIM} https://a.example/{'long' * 40}")
    expect(page.locator(".claim")).to_be_visible()
    assert overflow() == 0
    paths = ["/corpus", "/corpus/documents", "/corpus/documents/40", "/review", "/review/decided"]
    for path in [*paths, "/model", "/model/evaluation", "/docs", "/nothing"]:
        page.goto(web.url + path)
        assert overflow() == 0, path


def test_the_saved_report_opens_from_disk(web, cli, visit):
    cli("check", CLAIM, "--html", "out.html")
    page = visit(Path("out.html").absolute().as_uri())
    expect(page.locator(".verdict")).to_have_css("border-top-width", "5px")
    expect(page.locator(".claim")).to_contain_text("Fennick Fact Desk")
