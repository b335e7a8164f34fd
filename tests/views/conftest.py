import os
import shutil

import pytest

from tests.views.browsing import DESKTOP, PROGRAMS, Page, launch


@pytest.fixture(scope="session")
def browsers():
    """Those that are running, by name. Each starts once, however the tests are ordered."""
    running = {}
    yield running
    for browser in running.values():
        browser.quit()


@pytest.fixture(params=["chromium", pytest.param("firefox", marks=pytest.mark.slow)])
def browser(request, browsers):
    name = request.param
    if missing := [program for program in PROGRAMS[name] if not shutil.which(program)]:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"not on PATH: {', '.join(missing)}")
    if name not in browsers:
        browsers[name] = launch(name)
    return browsers[name]


@pytest.fixture
def visit(browser):
    """Opens a file as a `Page`. The test fails on any script error, message, dialog or request."""

    def check():
        assert browser.execute_script("return window.faults?.splice(0) ?? []") == []

    def open_page(path, size=DESKTOP):
        check()
        return Page(browser, path, size)

    yield open_page
    check()
