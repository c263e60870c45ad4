"""The system's Chromium, kept off the network."""

import shutil
from contextlib import contextmanager

from harness.warehouses import Unavailable

OFFLINE_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        raise Unavailable("Install it with `apt-get install chromium`, or put Chrome on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE_FLAGS)


@contextmanager
def watched_page(browser, allowed_prefix, **options):
    """Yield a page that may load only URLs with the prefix.

    `page.faults` lists its script errors, its dialogs and the requests that were stopped.
    """
    page = browser.new_page(**options)
    page.faults = []
    page.set_default_timeout(15_000)

    def stop(route):
        page.faults.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(allowed_prefix), stop)
    page.on("pageerror", lambda error: page.faults.append(str(error)))
    page.on("dialog", lambda dialog: (page.faults.append(dialog.message), dialog.dismiss()))
    try:
        yield page
    finally:
        page.close()


def serious_accessibility_faults(page):
    """Return what axe finds serious or critical on the page, in light and in dark mode."""
    from axe_playwright_python.sync_playwright import Axe

    faults = set()
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        faults.update(
            f"{scheme}, {violation['id']}: {node['html']}"
            for violation in Axe().run(page).response["violations"]
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        )
    return sorted(faults)
