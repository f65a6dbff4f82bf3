"""Printing only a sample of a run's 55 pages. The wheel check prints them all."""

from concurrent.futures import Future
from unittest.mock import patch

from forecaster.report.documents import pdf

USUAL_SAMPLE = {"rajasthan", "kota", "evaluation"}
really_submit = pdf.PdfPrinter.submit


def printing_only(names):
    """A context in which any other page's PDF is its text, which differs whenever the page does."""

    def submit(printer, page):
        if page.name in names:
            return really_submit(printer, page)
        stand_in = Future()
        stand_in.set_result((f"%PDF stand-in for {page.name}\n{page.html}".encode(), []))
        return pdf.PendingPdf(page.name, stand_in)

    return patch.object(pdf.PdfPrinter, "submit", submit)
