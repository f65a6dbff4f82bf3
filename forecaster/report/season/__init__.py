"""The season report: drought indicators for every area, and the document that shows them."""
