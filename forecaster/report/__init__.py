"""Reports: values first, then figures, pages and PDFs."""
