"""A process that reads pages on its standard input and answers each with a PDF."""

import gc
import logging
import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from functools import cache
from io import StringIO
from logging.handlers import BufferingHandler

from forecaster.errors import ForecasterError

NO_PANGO = (
    "PDFs need Pango, which is not installed. On Debian or Ubuntu run: sudo apt-get install "
    "libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 fonts-noto-core"
)

Printer = Callable[[str, str], bytes | ForecasterError]


def load_printer() -> Printer:
    try:
        # Without Pango, WeasyPrint prints several lines of advice before it fails.
        with redirect_stdout(StringIO()):
            import weasyprint
    except OSError:
        return lambda html, stylesheet: ForecasterError(NO_PANGO)
    from weasyprint.text.fonts import FontConfiguration
    from weasyprint.urls import FatalURLFetchingError

    fonts = FontConfiguration()
    fetcher = weasyprint.URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)

    @cache
    def parsed(stylesheet: str) -> object:
        return weasyprint.CSS(string=stylesheet, font_config=fonts, url_fetcher=fetcher)

    def print_pdf(html: str, stylesheet: str) -> bytes | ForecasterError:
        try:
            page = weasyprint.HTML(string=html.replace(stylesheet, "", 1), url_fetcher=fetcher)
            # A PDF travels alone, so links to the pages beside it would lead nowhere.
            for link in page.etree_element.iter("a"):
                if ":" not in link.get("href", ":"):
                    del link.attrib["href"]
            return bytes(page.write_pdf(stylesheets=[parsed(stylesheet)], font_config=fonts))
        except FatalURLFetchingError as error:
            return ForecasterError(
                f"{error}: a template override may not load a file or an address. Put the file in "
                "the home's templates folder and embed it with asset(); see docs/reports.md."
            )

    return print_pdf


def serve() -> None:
    # Laying out a page makes a million objects and frees few, so collect only between pages.
    gc.disable()
    print_pdf = load_printer()
    gc.freeze()
    complaints = BufferingHandler(capacity=sys.maxsize)
    logging.getLogger("weasyprint").addHandler(complaints)
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        while True:
            pdf = print_pdf(*pickle.load(sys.stdin.buffer))
            messages = sorted({record.getMessage() for record in complaints.buffer})
            pickle.dump((pdf, messages), sys.stdout.buffer)
            sys.stdout.buffer.flush()
            complaints.flush()
            gc.collect()
    # The parent has gone, and an orderly exit would complain of the output that it left unread.
    os._exit(0)


if __name__ == "__main__":
    # Ctrl-C reaches the whole process group; the parent answers it and ends us.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    serve()
