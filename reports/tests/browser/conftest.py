"""Results of the starter's C controller, and a browser that fails a test on any request or console error."""

import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

BENCH = Path(__file__).parents[3] / "target/debug/brakebench"
MARKUP = '</script><img src=x onerror="window.wasRun=1">&amp;'
ODD_ID = "50% #1? <b>&"
STEPS = f"""
description = '{MARKUP}'
driver.speed_kph = 60
controller.clock_start_s = 4000
step = [{{ name = "cruise", for_s = 0.5 }}, {{ name = "brake", brake_bar = 150, for_s = 1.5 }}]
check = [{{ name = "slow", requirement = '{MARKUP}', signal = "vx_mps", min = 10 }}]
"""


def run(folder, words, code):
    done = subprocess.run([BENCH, *words.split()], cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == code, done.stdout + done.stderr


@pytest.fixture(scope="session")
def desk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    run(folder, "init starter", 0)
    subprocess.run(["make", "-s", "-C", folder / "starter"], check=True)
    (folder / "own").mkdir()
    (folder / "own" / f"{ODD_ID}.toml").write_text(STEPS)
    ours = "--controller starter/libcontroller.so"
    run(folder, f"run abs/dry-100 abs/wet-80 esc/swerve-left faults/wheel-freeze own {ours} --out suite", 1)
    vary = "--vary vehicle.preset=sedan,van --vary actuator.delay_ms=5..80"
    run(folder, f"sweep abs/dry-100 {vary} --runs 12 {ours} --out sweep", 1)
    run(folder, f"accept abs/dry-100 --seeds 2 --baseline base.toml {ours} --out accepted", 0)
    run(folder, "run abs/dry-100 --baseline base.toml --controller starter/../starter/libcontroller.so --out same", 0)
    run(folder, "history accepted same suite --out history", 0)
    (folder / "mail").mkdir()
    shutil.copy(folder / "suite/index.html", folder / "mail")
    return folder


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def complaints():
    found = []
    yield found
    assert found == []


@pytest.fixture
def visit(browser, desk, complaints):
    contexts = []

    def open_page(address, width=1400, **options):
        contexts.append(browser.new_context(viewport={"width": width, "height": 900}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(10_000)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.stack))
        page.on("request", lambda sent: sent.url.startswith(("file:", "data:")) or complaints.append(sent.url))
        page.goto(address if address.startswith("file:") else f"{desk.as_uri()}/{address}")
        return page

    yield open_page
    for context in contexts:
        context.close()
