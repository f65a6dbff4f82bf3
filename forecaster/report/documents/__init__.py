"""Pages, PDFs and spreadsheets, and the folders that hold them."""
