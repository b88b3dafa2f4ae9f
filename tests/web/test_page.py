"""The Space as it is published, driven in headless Chromium."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from hf_storygen import push

pytestmark = pytest.mark.xdist_group("page")
expect.set_options(timeout=120_000)

MARKUP = '<img src=x onerror="window.ran=1"> ${7*7} {{7*7}} **b**'
COUNT_MARKS = """window.counts = [];
new MutationObserver(() => counts.push(document.querySelectorAll("#story mark").length))
    .observe(document.body, {childList: true, subtree: true});"""
SCREENSHOTS = os.environ.get("SCREENSHOTS")  # a folder to save them in


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    (folder,) = map(Path, push("space", "me/stories", dry_run=tmp_path_factory.mktemp("space")))
    python, log = os.environ.get("SPACE_PYTHON", sys.executable), folder.parent / "space.log"
    find = [python, "-c", "import hf_storygen.bundled as b; print(b.MODELS)"]
    assert subprocess.check_output(find, cwd=folder, text=True).startswith(str(folder))
    with log.open("w") as output, subprocess.Popen([python, "-u", "app.py"], cwd=folder, stdout=output) as server:
        try:
            while not (found := re.search(r"http://127\.0\.0\.1:\d+\n", log.read_text())):
                assert server.poll() is None, "The Space stopped."
                time.sleep(0.2)
            yield found[0].strip()
        finally:
            server.kill()


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    assert program, "Install Chromium, or name it in the variable CHROMIUM."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, address):
    def new_visitor(tab="Write"):
        page = browser.new_page(viewport={"width": 1200, "height": 860})
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.goto(address)
        page.get_by_role("tab", name=tab).click()
        return page

    yield new_visitor
    for context in browser.contexts:
        context.close()


def field(page, label):
    return page.get_by_label(label, exact=True).filter(visible=True)


def press(page, name, index=0):
    page.get_by_role("button", name=name, exact=True).nth(index).click()


def sentences(page, count=5):
    return [field(page, f"Sentence {number + 1}").input_value() for number in range(count)]


def check_both_widths(page, name):
    for device, width in {"desktop": 1200, "phone": 390}.items():
        page.set_viewport_size({"width": width, "height": 860})
        page.wait_for_function("document.documentElement.scrollWidth <= innerWidth")
        if SCREENSHOTS:
            page.wait_for_timeout(500)
            page.screenshot(path=Path(SCREENSHOTS, f"{name}-{device}.png"), full_page=True)


def test_write_edit_lock_and_rewrite(visit):
    page = visit()
    press(page, "Mia, puppy, park, leash, home")
    expect(field(page, "Keyword 2")).to_have_value("puppy")
    field(page, "Seed").fill("1")
    page.evaluate(COUNT_MARKS)
    press(page, "Write")
    expect(field(page, "Sentence 5")).to_have_value(re.compile("home", re.IGNORECASE))
    assert {1, 2, 3, 4} & set(page.evaluate("counts"))  # part of the story was shown first
    expect(page.locator("#story mark")).to_have_text(["Mia", "puppy", "park", "leash", "home"], ignore_case=True)
    first = sentences(page)

    press(page, "Rewrite", 2)
    expect(field(page, "Sentence 3")).not_to_have_value(first[2])
    second = sentences(page)
    assert "park" in second[2].lower() and second[:2] + second[3:] == first[:2] + first[3:]

    field(page, "Sentence 2").fill("The puppy was called Biscuit.")
    expect(field(page, "Lock").nth(1)).to_be_checked()
    expect(page.locator("#story")).to_contain_text("called Biscuit")
    field(page, "Lock").first.check()
    field(page, "Keyword 4").fill("squirrel")
    press(page, "Write")
    expect(field(page, "Sentence 4")).to_have_value(re.compile("squirrel", re.IGNORECASE))
    assert sentences(page)[:2] == [first[0], "The puppy was called Biscuit."]
    check_both_widths(page, "write")


def test_suggested_keywords_fill_only_empty_slots(visit):
    page = visit()
    field(page, "number input for Sentences").fill("6")
    expect(field(page, "Keyword 6")).to_be_visible()
    press(page, "Suggest keywords")
    expect(field(page, "Keyword 6")).not_to_have_value("")
    expect(field(page, "Keyword 1")).to_have_value("lighthouse")


def test_visitors_see_only_their_own_text_and_see_it_as_text(visit):
    pages = {"walrus": visit(), "quince": visit()}
    for keyword, page in pages.items():
        field(page, "number input for Sentences").fill("2")
        field(page, "Sentence 1").fill(MARKUP)
        expect(field(page, "Lock").first).to_be_checked()
        field(page, "Keyword 2").fill(keyword)
    for page in pages.values():
        press(page, "Write")
    for (keyword, page), other in zip(pages.items(), reversed(pages), strict=True):
        expect(field(page, "Sentence 2")).to_have_value(re.compile(keyword, re.IGNORECASE))
        expect(page.locator("#story")).to_contain_text(MARKUP)
        assert other not in page.content().lower() and page.evaluate("window.ran") is None


def test_compare(visit):
    page = visit("Compare")
    field(page, "Seed").fill("0")
    press(page, "Compare writers")
    expect(page.locator("#writers mark")).to_have_count(15)
    press(page, "Compare endings")
    expect(page.locator("#endings h3")).to_contain_text(["happy", "sad", "happy", "sad"])
    assert len(set(page.locator("#endings mark").all_inner_texts())) == 4
    check_both_widths(page, "compare")


def test_analyze(visit):
    page = visit("Analyze")
    press(page, "Analyze story")
    expect(page.locator("#analysis h3")).to_contain_text(["Storyline", "Ending: happy", "Summary", "Events"])
    expect(page.locator("#analysis")).to_contain_text("marry-36.2")
    assert page.locator("#analysis").inner_text().count("→") == 2
    check_both_widths(page, "analyze")


def test_plot_and_its_errors(visit):
    page = visit("Plot")
    field(page, "Seed").fill("0")
    press(page, "Make plot")
    expect(page.locator("#plot mark")).to_contain_text(["meets", "loves", "marries"])
    assert page.locator("#plot .line").count() == 8
    page.wait_for_function("document.querySelector('#plot img').naturalWidth > 100")
    check_both_widths(page, "plot")
    field(page, "Verbs, in order").fill("<b>zzz</b>")
    press(page, "Make plot")
    expect(page.get_by_test_id("toast-text")).to_contain_text("<b>zzz</b>")
