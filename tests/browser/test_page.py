"""The HTML report, laid out by headless Chromium."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from tests.support.history import TOOLS, invent

HOSTILE = "<script>document.title='ran'</script><img src=x>"
FLAGS = """
    --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --allow-file-access-from-files --dump-dom
    --hide-scrollbars
"""
# The report allows no script, so a page around it does the measuring.
FRAME = """<iframe src="report.html" style="width:%dpx;height:800px;border:0" onload="
  const page = this.contentDocument, all = (query) => [...page.querySelectorAll(query)];
  const style = (element) => this.contentWindow.getComputedStyle(element);
  const drawn = (query) => all(query).filter((e) => e.offsetWidth && e.offsetHeight).length;
  document.body.textContent = JSON.stringify({
    title: page.title,
    text: page.body.innerText,
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    clipped: all('.scroll').filter((e) => e.scrollWidth > e.clientWidth).length,
    fetched: this.contentWindow.performance.getEntriesByType('resource').length,
    active: all('script, img, link, iframe').length,
    background: style(page.body).backgroundColor,
    cells: drawn('#heat i'),
    shades: new Set(all('#heat i').map((e) => style(e).backgroundColor)).size,
    sittings: drawn('#timeline i'),
    charts: all('.bars').filter((e) => [...e.children].some((bar) => bar.offsetHeight)).length,
  })"></iframe>"""


def laid_out(box, width, *options):
    browser = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    assert browser, "these tests need Chromium on the PATH"
    (frame := box.project / "frame.html").write_text(FRAME % width)
    argv = [browser, *FLAGS.split(), f"--user-data-dir={box.home / 'profile'}", *options]
    argv += ["--no-sandbox"] * (os.geteuid() == 0)
    dom = subprocess.run(
        [*argv, frame.as_uri()], capture_output=True, text=True, timeout=120
    ).stdout
    return json.loads(html.unescape(re.search("<body>(.*)</body>", dom, re.S)[1]))


@pytest.fixture
def reported(box):
    invent(box.data, 70, tools=[HOSTILE, "mcp__" + "long" * 20, *TOOLS[:5]])
    box.cli("report", "monthly", "-o", "report.html")
    return box


@pytest.mark.parametrize("width", [360, 1280])
def test_it_fits_draws_its_pictures_and_fetches_nothing(reported, width):
    page = laid_out(reported, width)
    assert page == page | {
        "title": "Interaction Awareness Report",
        "overflow": 0,
        "clipped": 0,
        "fetched": 0,
        "active": 0,
        "cells": 7 * 24,
        "sittings": len(reported.report("monthly")["stretches"]),
        "charts": 3,
    }
    assert page["shades"] > 5
    assert HOSTILE[:40] in page["text"]


def test_it_follows_the_colour_scheme(reported):
    dark, light = (
        int(
            re.search(
                r"\d+",
                laid_out(reported, 800, f"--blink-settings=preferredColorScheme={n}")["background"],
            )[0]
        )
        for n in (0, 1)
    )
    assert dark < 50 < 200 < light
