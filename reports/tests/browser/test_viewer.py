"""Finding the cause: zoom, cursor, signals, lanes and the view from above."""

import csv
import re
from urllib.parse import parse_qs, quote

import pytest
from conftest import ODD_ID
from playwright.sync_api import expect

FREEZE = "suite/index.html#faults/wheel-freeze"


def rows(desk, scenario):
    with (desk / "suite" / scenario / "trace.csv").open() as file:
        return [{name: float(text) for name, text in row.items()} for row in csv.DictReader(file)]


def value(page, column):
    figure = page.locator(f'.open .values button[title="{column}"] b').first
    expect(figure).not_to_be_empty()
    return float(figure.inner_text())


def kept(page, key):
    page.wait_for_url(re.compile(f"[?&]{key}="))
    return parse_qs(page.url.split("?", 1)[1])[key]


def test_it_opens_at_the_violation_with_the_frozen_reading_beside_the_truth(visit, desk):
    page = visit(FREEZE)
    locked = next(row for row in rows(desk, "faults/wheel-freeze") if row["slip_fr"] < -0.9)
    expect(page.locator(".controls output")).to_have_text(f"Cursor at {locked['time_s']:g} s")
    expect(page.locator(".controls .fail")).to_contain_text("front right")
    for column in ("wheel_speed_fr_mps", "sensor.wheel_speed_fr_mps"):
        assert value(page, column) == pytest.approx(3.6 * locked[column], rel=1e-6)
    expect(page.locator(".lane", has_text="fault.freeze").locator("b")).to_have_text("1")


def test_dragging_zooms_every_chart_and_one_cursor_reads_them_all(visit, desk):
    page = visit(FREEZE)
    trace = rows(desk, "faults/wheel-freeze")
    speed, pressure = (page.locator(".panel", has_text=name).locator(".u-over") for name in ("car", "master cylinder"))
    speed.scroll_into_view_if_needed()
    box = speed.bounding_box()
    page.mouse.move(box["x"] + 0.25 * box["width"], box["y"] + 40)
    page.mouse.down()
    page.mouse.move(box["x"] + 0.5 * box["width"], box["y"] + 40, steps=4)
    page.mouse.up()
    start_s, end_s = map(float, kept(page, "t")[0].split(","))
    assert [start_s, end_s] == pytest.approx([share * trace[-1]["time_s"] for share in (0.25, 0.5)], abs=0.03)

    pressure.scroll_into_view_if_needed()
    page.wait_for_timeout(100)
    pressure.hover(position={"x": 0.1 * box["width"], "y": 40})
    page.wait_for_timeout(300)
    at_s = float(kept(page, "at")[0])
    assert at_s == pytest.approx(start_s + 0.1 * (end_s - start_s), abs=0.01)
    place = min(range(len(trace)), key=lambda row: abs(trace[row]["time_s"] - at_s))
    assert value(page, "vx_mps") == pytest.approx(3.6 * trace[place]["vx_mps"], rel=1e-6)
    expect(page.locator(".side canvas")).to_have_attribute("aria-label", re.compile(f"^x {trace[place]['x_m']:.1f} m"))

    page.keyboard.press("ArrowRight")
    expect(page.locator(".controls output")).to_have_text(f"Cursor at {trace[place + 1]['time_s']:g} s")
    pressure.dblclick()
    page.wait_for_url(lambda url: not re.search("[?&]t=", url))


def test_the_address_keeps_zoom_cursor_and_signals(visit, desk):
    page = visit("suite/index.html#abs/wet-80?t=1,2&at=1.5")
    page.get_by_label("Search signals").fill("wheel load")
    assert page.locator(".signals label:visible").count() == 4
    page.get_by_role("checkbox", name="fz_rr_n").check()
    page.get_by_label("Sensed values").check()
    page.locator(".panel", has_text="Slip").first.get_by_title("Remove this chart").click()
    kept(page, "hide")

    again = visit(page.url)
    row = next(row for row in rows(desk, "abs/wet-80") if row["time_s"] == pytest.approx(1.5))
    assert value(again, "fz_rr_n") == pytest.approx(row["fz_rr_n"], rel=1e-6)
    assert value(again, "sensor.ax_mps2") == pytest.approx(-row["sensor.ax_mps2"], rel=1e-6)
    assert "Slip" not in again.locator(".panel h3").all_inner_texts()
    assert kept(again, "t") == ["1,2"]


def test_steps_are_lanes_and_a_clock_keeps_its_last_digit(visit, desk):
    page = visit(f"suite/index.html#{quote(ODD_ID)}?at=1.002&signal=sensor.time_us")
    expect(page.locator(".lane").first).to_have_text("stepbrake")
    row = min(rows(desk, ODD_ID), key=lambda row: abs(row["time_s"] - 1.002))
    assert value(page, "sensor.time_us") == row["sensor.time_us"] > 4e9


def test_under_a_baseline_the_grey_curves_are_the_accepted_run(visit):
    page = visit("same/index.html#abs/dry-100?at=2")
    figure = page.get_by_role("button", name=re.compile(r"^accepted\s*\d")).first.locator("b")
    ours = value(page, "vx_mps")
    assert float(figure.inner_text()) == pytest.approx(ours, abs=0.1)


def test_a_damaged_address_shows_the_whole_run(visit):
    page = visit(f"{FREEZE}?t=9,x&at=%&signal=__proto__&signal=nothing&hide=%zz")
    expect(page.locator(".panel h3").first).to_have_text("Speed")
