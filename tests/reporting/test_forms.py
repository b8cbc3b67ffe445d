"""Each form, opened as its readers open it."""

import csv
import shutil
from io import StringIO

import pytest
from markdown_it import MarkdownIt
from PIL import Image
from playwright.sync_api import sync_playwright

from tests.support.results import move, write_results

MARKUP = '<img src=x onerror="document.title=1"> & {{ 7 * 7 }} |*a*|'


@pytest.fixture
def page():
    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs chromium or google-chrome on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program).new_page(offline=True)


@pytest.mark.parametrize("name", ["=1+1", "+1", "@SUM(A1)", " =1"])
def test_a_name_is_no_formula_in_a_spreadsheet(cli, tmp_path, name):
    write_results(tmp_path / name, {"-2,3": [1, 0]})
    row = next(csv.DictReader(StringIO(cli("report", name, "--format", "csv").out)))
    assert (row["run"], row["name"], float(row["rate"])) == (f"'{name}", "'-2,3", 50)


def test_a_name_is_one_cell_of_plain_text_in_markdown(cli, tmp_path):
    write_results(tmp_path / "mine", {MARKUP: [1]})
    tokens = MarkdownIt().enable("table").parse(cli("report", "mine", "--format", "md").out)
    texts = [[(c.type, c.content) for c in token.children or []] for token in tokens]
    assert [("text", MARKUP)] in texts


def test_the_page_shows_chart_table_and_videos_in_a_browser(cli, tmp_path, page):
    folder = write_results(tmp_path / "<b>mine", {"a": [1, 0, 1, 1]}, instruction=MARKUP)
    (folder / "videos").mkdir()
    for episode in range(4):
        Image.new("RGB", (20 + episode, 20)).save(folder / f"videos/a_{episode:04}.gif")
    cli("report", folder, "--format", "html", "--out", "page.html")
    shutil.rmtree(folder)

    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(url := (tmp_path / "page.html").as_uri())
    assert page.title() == "ManiEGS report: <b>mine"
    assert page.locator(".instruction").all_inner_texts() == [MARKUP] * 4
    assert page.locator("tbody td").nth(1).inner_text().startswith("75.0")

    def middle(selector):
        box = page.locator(selector).first.bounding_box()
        return box["x"] + box["width"] / 2

    zero, hundred = (middle(f"svg text:text-is('{tick}')") for tick in (0, 100))
    assert (middle("svg circle") - zero) / (hundred - zero) == pytest.approx(0.75, abs=0.005)
    widths = [
        image.evaluate("async i => (i.scrollIntoView(), await i.decode(), i.naturalWidth)")
        for image in page.locator("img").all()
    ]
    assert widths == [21, 20, 22, 23]  # the failure first
    assert ([r for r in requests if not r.startswith("data:")], complaints) == ([url], [])


def test_the_page_explains_a_failure_step_by_step(cli, tmp_path, page):
    write_results(tmp_path / "mine", {"a": [1, 0]}, moves=[move(), move(missed=0.052)])
    cli("report", "mine", "--out", "page.html")
    page.goto((tmp_path / "page.html").as_uri())
    assert page.locator(".cause").all_inner_texts() == [
        "The arm did not get there: step 2 ended 52 mm and 0° from its aim"
    ]
    page.get_by_text("Each step").click()
    cells = page.locator(".first-wrong td").all_inner_texts()
    assert cells == ["2", "300, 100, 900", "open", "52", "0", "-", "-"]
