"""The system's Firefox, kept off the network.

Playwright drives only a build of its own, so this uses Marionette, which every Firefox has.
"""

import shutil
from contextlib import contextmanager

from harness.warehouses import Unavailable

TIMEOUT_IN_SECONDS = 15
# With these and --offline, Firefox reaches only loopback, which Marionette needs. Marionette's own
# preferences stop updates and the upload of telemetry.
OFFLINE_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
}


class FirefoxTab:
    """A tab in Firefox. Its `driver` can do whatever has no method here."""

    def __init__(self, driver):
        self.driver = driver

    def _run_in_firefox_itself(self, script, *arguments):
        with self.driver.using_context("chrome"):
            return self.driver.execute_script(script, arguments)

    def open(self, url):
        """Load the URL afresh, even if only its fragment differs from the current one."""
        self.driver.navigate("about:blank")
        self.driver.navigate(url)

    def evaluate(self, expression, *arguments):
        """Return the value of a JavaScript expression, which may use `arguments`."""
        return self.driver.execute_script(f"return ({expression})", arguments, sandbox=None)

    def wait_for(self, expression, *arguments):
        """Return the expression's value as soon as it is true."""
        from marionette_driver import Wait

        return Wait(self.driver, timeout=TIMEOUT_IN_SECONDS, interval=0.02).until(
            lambda _: self.evaluate(expression, *arguments), message=f"{expression} with {arguments}"
        )

    def resize(self, width, height):
        """Set the size of the page. The window itself cannot be as narrow as a phone."""
        style = f"min-width: {width}px; max-width: {width}px; min-height: {height}px; max-height: {height}px"
        self._run_in_firefox_itself("gBrowser.selectedBrowser.style.cssText = arguments[0]", style)
        self.wait_for("innerWidth === arguments[0] && innerHeight === arguments[1]", width, height)

    def take_faults(self):
        """Return the pages' script errors since the last call."""
        return self._run_in_firefox_itself("""
            const errors = Services.console.getMessageArray().filter(
              (entry) => entry instanceof Ci.nsIScriptError && entry.logLevel === entry.error
            );
            Services.console.reset();
            return errors.filter((error) => !error.isFromChromeContext).map((error) => error.errorMessage);
        """)


@contextmanager
def firefox_tab(folder):
    """Start Firefox with a new profile in the folder, and yield its tab."""
    from marionette_driver.marionette import Marionette

    program = next(filter(None, map(shutil.which, ("firefox-esr", "firefox"))), None)
    if program is None:
        raise Unavailable("Install it with `apt-get install firefox-esr`, or put Firefox on PATH.")
    driver = Marionette(
        port=Marionette.check_port_available(0, host="127.0.0.1"),
        bin=program,
        app="fxdesktop",
        app_args=["--offline"],
        prefs=OFFLINE_PREFERENCES,
        headless=True,
        workspace=str(folder),
        gecko_log=str(folder / "firefox.log"),
    )
    try:
        driver.start_session()
        driver.set_window_rect(width=1400, height=1000)
        yield FirefoxTab(driver)
    finally:
        driver.cleanup()
