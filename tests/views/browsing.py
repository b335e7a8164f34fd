"""Chromium and Firefox under Selenium, and a page as its reader sees it."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

# Each browser's program and its driver. Given both, Selenium downloads nothing.
PROGRAMS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr", "geckodriver")}
DESKTOP, PHONE = (1200, 800), (360, 640)
CHROMIUM_FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    "--host-resolver-rules=MAP * ~NOTFOUND",
)
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}
# Runs before a page's own scripts. The page's policy turns any request into a violation.
WATCH = """() => {
  window.faults = [];
  addEventListener("error", (event) => faults.push(event.message ?? "a failed load"), true);
  addEventListener("securitypolicyviolation", (event) => faults.push(event.blockedURI));
  window.alert = console.log = console.warn = console.error = (text) => faults.push(`${text}`);
}"""


def launch(name):
    program, driver = map(shutil.which, PROGRAMS[name])
    options = webdriver.ChromeOptions() if name == "chromium" else webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = program, True
    if name == "chromium":
        as_root = hasattr(os, "geteuid") and os.geteuid() == 0
        for flag in [*CHROMIUM_FLAGS, *["--no-sandbox"] * as_root]:
            options.add_argument(flag)
        browser = webdriver.Chrome(options, webdriver.ChromeService(driver))
    else:
        options.add_argument("-headless")
        options.preferences.update(FIREFOX_PREFERENCES)
        browser = webdriver.Firefox(options, webdriver.FirefoxService(driver))
    browser.script.pin(WATCH)
    return browser


class Page:
    """Elements are found by CSS selectors, and are Selenium's."""

    def __init__(self, browser, path, size=DESKTOP):
        self.browser = browser
        browser.get("about:blank")  # or the same file would keep its scrolling
        viewport = {"width": size[0], "height": size[1]}
        browser.browsing_context.set_viewport(browser.current_window_handle, viewport=viewport)
        browser.get(path.as_uri())

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def find_all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        """Of the elements that are not hidden."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .filter((own) => own.checkVisibility()).map((own) => own.textContent)"""
        return self.run(script, selector)

    def press(self, *keys):
        webdriver.ActionChains(self.browser, duration=0).send_keys(*keys).perform()

    def click(self, element):
        self.run("arguments[0].scrollIntoView({ block: 'center', inline: 'center' })", element)
        element.click()

    def in_sight(self, element):
        """Whether its middle is on the screen, with nothing over it."""
        script = """const box = arguments[0].getBoundingClientRect();
            const top = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
            return arguments[0].contains(top)"""
        return self.run(script, element)

    def column(self, heading):
        """The cells under a heading of the main table, in the rows that are shown."""
        number = self.texts("#table th").index(heading) + 1
        return self.texts(f"#table tr.unit > td:nth-child({number})")

    def sort(self, heading):
        self.click(self.find_all("#table th button")[self.texts("#table th").index(heading)])

    def search(self, text):
        box = self.find("#table input")
        box.send_keys(webdriver.Keys.END, webdriver.Keys.BACKSPACE * 40, text)

    def filter(self, name, value):
        Select(self.find(f"#table select[name={name}]")).select_by_value(value)

    def row(self, label):
        script = """return [...document.querySelectorAll("#table tr.unit")]
            .find((row) => !row.hidden && row.cells[0].textContent === arguments[0])"""
        return self.run(script, label)

    def choose(self, label):
        """Click the first row of the main table that has this label."""
        self.click(self.row(label).find_element(By.TAG_NAME, "button"))
