"""Reading our own output as its readers do."""

import html
import re
import shutil
import subprocess

import pytest


def text_of(page_html):
    """The words of a page, with single spaces."""
    body = re.sub(r"<(style|svg)\b.*?</\1>", "", page_html, flags=re.S)
    inline = re.sub(r"</?(b|a|span|i)\b[^>]*>", "", body)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", inline)).split())


def sheets_of(pdf):
    """The text of each sheet."""
    if not shutil.which("pdftotext"):
        pytest.skip("poppler-utils is not installed")
    result = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True)
    return [" ".join(sheet.split()) for sheet in result.stdout.decode().split("\f")[:-1]]
