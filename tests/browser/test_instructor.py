"""After `posenc grade`: marking in Formgrader, and reading the report and the feedback."""

import sys

import pytest

from benchmarks.synthetic import answered, submit, submit_class
from tests.grading.tools import CLOCKWISE_ROPE, ROPE, WRITTEN, grade, gradebook, with_rope

from .conftest import TOKEN

pytestmark = [pytest.mark.browser, pytest.mark.long]


def test_a_written_answer_is_marked_in_formgrader(page, serve, snap, course):
    from playwright.sync_api import expect

    essay = "Nothing turns a value back. <img src=x onerror=\"document.title='ran'\">"
    submit(course, "ada", ROPE, answered(with_rope(CLOCKWISE_ROPE), {WRITTEN: essay}))
    submit_class(course, 12, [ROPE])
    assert grade(course)["ada"]["score"] == "7"

    address = serve(sys.executable, "-m", "jupyterlab", "--allow-root", cwd=course)
    page.goto(f"{address}/lab?token={TOKEN}")
    page.goto(f"{address}/formgrader/gradebook/{ROPE}/{ROPE}/")
    expect(page.get_by_role("link", name="Submission #")).to_have_count(13)
    with gradebook(course) as book:
        key = book.find_submission_notebook(ROPE, ROPE, "ada").id
    page.goto(f"{address}/formgrader/submissions/{key}/")
    expect(page.locator("body")).to_contain_text("Nothing turns a value back.")
    expect(page.locator("body")).to_contain_text("Your pairs turn clockwise")
    expect(page.locator("img[onerror]")).to_have_count(0)
    page.wait_for_load_state("networkidle")
    for field, text in [(f"#{WRITTEN}", "1.5"), (f"#{WRITTEN}-comment", "And the keys?")]:
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.locator(field).fill(text)
            page.locator(field).blur()
    snap("formgrader")

    assert grade(course)["ada"]["score"] == "8.5"
    page.goto((course / "feedback" / "ada" / ROPE / f"{ROPE}.html").as_uri())
    for text in ("8.5 of 13 points", "Mistake: clockwise", "And the keys?", essay):
        expect(page.locator("body")).to_contain_text(text)
    snap("feedback", full_page=True)
    page.goto((course / "report.html").as_uri())
    expect(page.locator("tr", has_text="clockwise").first).to_contain_text("22.7")
    expect(page.locator(".rates tr")).to_have_count(5)
    snap("report", full_page=True)
