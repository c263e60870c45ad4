"""Sends a message through Apprise, in such a way that its URL reaches no log, error or traceback."""

import logging
import re
import threading
import warnings
from contextlib import suppress

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat, NotifyType, OverflowMode
from apprise.plugins.pagerduty import NotifyPagerDuty

from dq.features.alert.message import Layout, Message
from dq.model.errors import DqError

# Apprise limits each wait for the network. This limits the whole delivery, however slowly the answer comes.
TIMEOUT_SECONDS = 60

_LOGGERS_THAT_QUOTE_URLS = ("apprise", "requests", "urllib3")
# The room that Apprise needs between the two, where it puts the title in the body.
_TITLE_SEPARATOR_LENGTH = 16


class _StatusListener(logging.Handler):
    """Keeps the HTTP status from Apprise's warnings, and nothing else of them."""

    status: str | None = None

    def emit(self, record: logging.LogRecord) -> None:
        if match := re.search(r"error=(\d{3})\.$", record.getMessage()):
            self.status = match[1]


class Channel:
    """The service behind one URL. Raises DqError if Apprise cannot use the URL."""

    def __init__(self, url: str) -> None:
        for name in _LOGGERS_THAT_QUOTE_URLS:
            logger = logging.getLogger(name)
            logger.handlers, logger.propagate = [logging.NullHandler()], False
        # A redirect turns a POST into a GET, which would succeed without delivering the message.
        asset = AppriseAsset(
            app_id="dq", app_desc="dq", image_url_mask="", image_url_logo="", http_redirects=False
        )
        service = None
        with suppress(Exception):
            service = Apprise.instantiate(url, asset=asset)
        if service is None:
            raise DqError(
                "Apprise cannot use its URL. Check it for a missing part, and write a variable as ${NAME}. "
                "A plain webhook's URL starts with "
                "'jsons' in place of 'https'."
            )
        self._service: NotifyBase = service
        self._format = NotifyFormat(service.resolve_format(NotifyFormat.TEXT))

    @property
    def layout(self) -> Layout:
        return Layout(self._format.value, self._fits)

    def _fits(self, title: str, body: str) -> bool:
        service = self._service
        length = len(service.dialect_convert(body, self._format))
        line_count = body.count("\n") + 1
        if service.title_maxlen <= 0 or service.overflow_amalgamate_title:
            length += len(title) + _TITLE_SEPARATOR_LENGTH
            line_count += 1
        return length <= service.body_maxlen and line_count <= (service.body_max_line_count or line_count)

    def send(self, message: Message) -> None:
        """Deliver the message, or raise DqError."""
        service = self._service
        if isinstance(service, NotifyPagerDuty) and message.tone in ("info", "success"):
            # A severity in the URL is meant for bad news.
            service.severity = None
        delivered = threading.Event()

        def notify() -> None:
            # Any exception may quote the URL.
            with suppress(Exception):
                if service.notify(
                    body=message.body,
                    title=message.title[: service.title_maxlen or None],
                    notify_type=NotifyType(message.tone),
                    body_format=self._format,
                    overflow=OverflowMode.UPSTREAM,
                ):
                    delivered.set()

        listener = _StatusListener()
        logging.getLogger("apprise").handlers = [listener]
        # Apprise's own timeout leaves a thread that keeps the process from ending. A daemon does not.
        thread = threading.Thread(target=notify, daemon=True)
        with warnings.catch_warnings(action="ignore"):
            thread.start()
            thread.join(TIMEOUT_SECONDS)
        if delivered.is_set():
            return
        if listener.status:
            raise DqError(f"The service answered with the HTTP status {listener.status}.")
        raise DqError(
            f"{service.service_name} could not be reached, refused the message or did not answer in time."
        )
