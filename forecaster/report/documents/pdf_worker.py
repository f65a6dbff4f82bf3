"""What runs in each process that makes PDFs. Only these load WeasyPrint."""

import atexit
import gc
import logging
import multiprocessing
import os
import signal
import sys
import threading
from contextlib import redirect_stdout, suppress
from functools import cache
from io import StringIO
from logging.handlers import BufferingHandler
from typing import Any

from forecaster.errors import ForecasterError

NO_PANGO = (
    "PDFs need Pango, which is not installed. On Debian or Ubuntu run: sudo apt-get install "
    "libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-noto-core"
)


class _Renderer:
    def __init__(self) -> None:
        try:
            # Without Pango, WeasyPrint prints several lines of advice before it fails.
            with redirect_stdout(StringIO()):
                import weasyprint
        except OSError:
            raise ForecasterError(NO_PANGO) from None
        from weasyprint.text.fonts import FontConfiguration

        self._weasyprint = weasyprint
        self._fonts = FontConfiguration()
        self._fetcher = weasyprint.URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)
        self._stylesheets: dict[str, Any] = {}
        self._complaints = BufferingHandler(capacity=sys.maxsize)
        logging.getLogger("weasyprint").addHandler(self._complaints)

    def print(self, html: str, stylesheet: str) -> tuple[bytes, list[str]]:
        self._complaints.flush()
        try:
            page = self._weasyprint.HTML(
                string=html.replace(stylesheet, "", 1), url_fetcher=self._fetcher
            )
            # A PDF is mailed alone, so links to the pages beside it would lead nowhere.
            for link in page.etree_element.iter("a"):
                if ":" not in link.get("href", ":"):
                    del link.attrib["href"]
            pdf = page.write_pdf(stylesheets=[self._parsed(stylesheet)], font_config=self._fonts)
        except self._weasyprint.urls.FatalURLFetchingError as error:
            raise ForecasterError(
                f"{error}: a template override may not load a file or an address. Put the file in "
                "the home's templates folder and embed it with asset(); see docs/reports.md."
            ) from None
        return bytes(pdf), sorted({record.getMessage() for record in self._complaints.buffer})

    def _parsed(self, stylesheet: str) -> Any:
        if stylesheet not in self._stylesheets:
            self._stylesheets[stylesheet] = self._weasyprint.CSS(
                string=stylesheet, font_config=self._fonts, url_fetcher=self._fetcher
            )
        return self._stylesheets[stylesheet]


_renderer = cache(_Renderer)


def start() -> None:
    # Ctrl-C reaches the whole process group; the parent answers it and ends us.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # There is nothing to save, and an orderly exit would free every object while the parent waits.
    atexit.register(os._exit, 0)
    # Laying out a page makes a million objects and frees few, so collect only between pages.
    gc.disable()
    # Each page reports a missing Pango, which here would only break the pool.
    with suppress(ForecasterError):
        _renderer()
    gc.freeze()


def print_pdf(html: str, stylesheet: str) -> tuple[bytes, list[str]]:
    """The PDF, and whatever WeasyPrint complained of."""
    gc.collect()
    return _renderer().print(html, stylesheet)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
