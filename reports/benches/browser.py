"""Measures how quickly the index opens and how smoothly a long run zooms, in Chromium.

    python reports/benches/browser.py target/release/brakebench
"""

import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

REPEATS = 5
LONG_RUN = """
duration_s = 600
model = "full"
road.preset = "standard"
driver = { speed_kph = 80, hold_speed = true, steering_wheel_deg = { shape = "sine", amplitude = 20, frequency_hz = 0.2 } }
check = [{ metric = "spin_s", max = 0 }]
"""
# The time since the page was asked for, once the list has been drawn and answers a search.
USABLE_MS = """async () => {
  const search = document.querySelector(".tools input");
  const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  await drawn();
  search.value = "snow";
  search.dispatchEvent(new Event("input"));
  await drawn();
  return performance.now();
}"""
# The time of each frame while the wheel zooms from the whole run to a few rows, and back.
FRAMES_MS = """async () => {
  const chart = document.querySelector(".u-over");
  chart.scrollIntoView({ block: "start" });
  const frame = () => new Promise(requestAnimationFrame);
  const times = [await frame()];
  for (let step = 0; step < 60; step++) {
    chart.dispatchEvent(new WheelEvent("wheel", { deltaY: step < 30 ? -100 : 100, ctrlKey: true, clientX: 600 }));
    times.push(await frame());
  }
  return times.slice(1).map((time, step) => time - times[step]);
}"""


def opened(browser: Browser, address: str) -> Page:
    page = browser.new_page(viewport={"width": 1500, "height": 1000})
    page.goto(address)
    return page


def measure_index(browser: Browser, index: Path) -> None:
    times_ms = []
    for _ in range(REPEATS):
        page = opened(browser, index.as_uri())
        times_ms.append(page.evaluate(USABLE_MS))
        headline = page.title()
        page.close()
    print(f"{headline}: {index.stat().st_size / 1e6:.2f} MB, usable after {statistics.median(times_ms):.0f} ms")


def measure_zoom(browser: Browser, index: Path) -> None:
    page = opened(browser, f"{index.as_uri()}#long")
    page.wait_for_selector(".u-over")
    print(f"Ten minutes: drawn after {page.evaluate('performance.now()'):.0f} ms", end="")
    frames_ms = page.evaluate(FRAMES_MS)
    print(f"; frames take {statistics.median(frames_ms):.0f} ms in the median, and {max(frames_ms):.0f} ms at most")


def main(bench: Path) -> None:
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)

        def run(*words: str) -> Path:
            subprocess.run([bench, "run", *words], cwd=folder, stdout=subprocess.DEVNULL, check=False)
            return folder / "brakebench-out/index.html"

        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        nine = ["--matrix", "actuator.delay_ms=3,5,8,11,14,17,20,23,26", "--trace", "none"]
        for words in ([], ["--set", "actuator.delay_ms=150"], nine):
            measure_index(browser, run(*words))
        (folder / "long.toml").write_text(LONG_RUN)
        measure_zoom(browser, run("long.toml"))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
