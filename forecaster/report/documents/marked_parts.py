"""Parts of a page that templates mark with two comments, as <!--screen--> and <!--/screen-->.

Parts of one name do not nest.
"""

import hashlib
import re
from dataclasses import replace

from forecaster.report.documents.pdf import Page


def replace_part(html: str, name: str, content: str) -> str:
    begins, ends = f"<!--{name}-->", f"<!--/{name}-->"
    return re.sub(f"{begins}.*?{ends}", lambda _: begins + content + ends, html, flags=re.DOTALL)


def for_paper(page: Page) -> Page:
    """WeasyPrint would parse and style even what it does not show."""
    return replace(page, html=replace_part(page.html, "screen", ""))


def digest_of(paper: Page) -> str:
    """The same for two revisions of a page that differ only in when they were issued."""
    return hashlib.sha256(replace_part(paper.html, "issued", "").encode()).hexdigest()[:16]
