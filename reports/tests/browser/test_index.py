"""Finding a scenario: the list, its addresses, and the page without scripts or without its folder."""

import re
import subprocess

from conftest import BENCH, MARKUP, ODD_ID
from playwright.sync_api import expect


def ids(page):
    return page.locator(".row:visible a").all_inner_texts()


def test_failures_lead_and_a_passing_row_never_says_fail(visit):
    page = visit("suite/index.html")
    assert ids(page) == ["faults/wheel-freeze", ODD_ID, "abs/dry-100", "abs/wet-80"]
    row = page.locator(".row", has_text="abs/wet-80")
    expect(row).to_contain_text("m sooner")
    expect(row).not_to_contain_text("fail")


def test_search_filter_sort_and_groups_are_kept_in_the_address(visit):
    page = visit("suite/index.html")
    page.get_by_label("Search", exact=True).fill("ABS-lock WET")
    assert ids(page) == ["abs/wet-80"]
    page.get_by_label("Search", exact=True).fill("")
    page.get_by_role("button", name="not applicable", exact=True).click()
    assert ids(page) == ["esc/swerve-left"]
    page.get_by_role("button", name="not applicable", exact=True).click()
    page.get_by_role("button", name="pass", exact=True).click()
    for order in (["abs/dry-100", "abs/wet-80"], ["abs/wet-80", "abs/dry-100"]):
        page.get_by_role("button", name="stop m").click()
        assert ids(page) == order
    page.get_by_label("Group by").select_option("folder")
    page.wait_for_url(re.compile("group=folder"))

    again = visit(page.url)
    assert ids(again) == ["abs/wet-80", "abs/dry-100"]
    again.get_by_role("button", name="abs: 2").click()
    assert ids(again) == []


def test_the_heading_stays_while_the_list_scrolls(visit):
    page = visit("suite/index.html")
    page.set_viewport_size({"width": 1000, "height": 300})
    page.locator(".row").last.scroll_into_view_if_needed()
    tools, heading = (page.locator(part).first.bounding_box() for part in (".tools", ".scenarios th"))
    assert tools["y"] == 0 and abs(heading["y"] - tools["height"]) < 1


def test_a_link_by_id_opens_the_scenario_and_back_restores_the_list(visit):
    page = visit("suite/index.html#/?search=wet")
    page.get_by_role("link", name="abs/wet-80").first.click()
    assert page.url.endswith("#abs/wet-80")
    expect(page.locator(".open .panel h3").first).to_have_text("Speed")
    expect(page.locator(".open")).to_contain_text("The length of the car's path")
    page.go_back()
    expect(page.locator(".row:visible")).to_have_count(1)


def test_without_scripts_failures_have_charts_and_links_work(visit):
    page = visit("mail/index.html", java_script_enabled=False)
    failure = page.locator('[id="faults/wheel-freeze"]')
    expect(failure.locator("figure").first).to_contain_text("front right")
    expect(failure.locator("figure").first).to_be_visible()
    expect(page.locator(".tools")).to_be_hidden()
    passed = page.locator('[id="abs/wet-80"]')
    expect(passed).to_be_hidden()
    page.locator(".row a", has_text="abs/wet-80").click()
    expect(passed.get_by_text("Checks: 5 of 5 passed")).to_be_visible()


def test_mailed_alone_a_failure_has_its_viewer_and_a_pass_says_what_is_missing(visit, complaints):
    page = visit("mail/index.html#faults/wheel-freeze")
    expect(page.locator(".open .panel").first).to_contain_text("sensed front right")
    assert complaints == []
    page.locator(".siblings a", has_text="abs/wet-80").click()
    expect(page.locator(".open")).to_contain_text("not beside this page")
    expect(page.locator(".open")).to_contain_text("Checks: 5 of 5 passed")
    assert "ERR_FILE_NOT_FOUND" in complaints.pop()


def test_users_text_stays_text(visit):
    page = visit("suite/index.html")
    expect(page.locator(".row", has_text=ODD_ID)).to_contain_text(MARKUP)
    page.locator(".row a", has_text=ODD_ID).click()
    expect(page.locator(".open h1")).to_have_text(ODD_ID)
    expect(page.locator(".open .lead")).to_have_text(MARKUP)
    # This signal is not in the index, so its file is loaded by that name too.
    page.get_by_role("checkbox", name="fz_fl_n").check()
    expect(page.locator(".open .panel b").first).to_have_text(re.compile(r"\d{4}"))
    assert page.locator("img").count() == 0 and page.evaluate("window.wasRun") is None


def test_a_sweeps_dots_and_rows_lead_to_their_run_or_its_command(visit, desk):
    page = visit("sweep/index.html#abs/dry-100")
    sweep = page.locator(".open")
    for text in ("sedan", "van", "actuator.delay_ms (ms)"):
        expect(sweep.locator("figure").first.locator("text", has_text=text)).to_have_count(1)
    dot = sweep.locator("figure svg > circle[data-run]").first
    number = dot.get_attribute("data-run")
    dot.dispatch_event("click")
    expect(sweep.locator(".told")).to_contain_text("vehicle.preset = ")
    command = sweep.locator("pre:has(var)").inner_text()
    subprocess.run(command, shell=True, cwd=desk, env={"PATH": str(BENCH.parent)}, check=False)
    row = (desk / "sweep/runs.csv").read_text().splitlines()[int(number)].split(",")
    assert f'"trace_hash": "{row[6]}"' in (desk / "brakebench-out/rerun/summary.json").read_text()

    sweep.locator("td a").first.click()
    expect(page.locator(".open h1")).to_contain_text("run-")


def test_history_leads_to_each_metric(visit):
    page = visit("history/history.html")
    page.get_by_role("link", name="abs/dry-100").click()
    row = page.locator("tr:visible", has_text="stopping_distance_m")
    expect(row.locator("circle")).to_have_count(3)
