"""Pages on paper and in a narrow window."""

import io

import pdfplumber
import pytest

HTML = ["suite/index.html", "suite/index.html#faults/wheel-freeze", "sweep/index.html#abs/dry-100", "history/history.html"]
SVG = ["suite/faults/wheel-freeze/report.svg", "same/abs/dry-100/report.svg"]
A4_PT = [595, 842]


@pytest.mark.parametrize("address", HTML + SVG)
def test_it_prints_on_a4_at_8_points_with_no_chart_cut(visit, address):
    page = visit(address)
    page.wait_for_timeout(500)
    sheets = pdfplumber.open(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
    for sheet in sheets:
        assert sorted([sheet.width, sheet.height]) == pytest.approx(A4_PT, abs=2)
        assert min(char["size"] for char in sheet.chars if char["upright"]) >= 7.995
        # A part that is cut is drawn on both sheets, and so reaches beyond each.
        for part in sheet.chars + sheet.lines + sheet.curves + sheet.images:
            assert 0 <= part["top"] and part["bottom"] <= sheet.height and part["x1"] <= sheet.width


@pytest.mark.parametrize("address", HTML)
def test_a_narrow_window_needs_no_sideways_scrolling(visit, address):
    page = visit(address, width=400)
    page.wait_for_timeout(500)
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
