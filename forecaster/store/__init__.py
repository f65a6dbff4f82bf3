"""The warehouse and the ledger: the only DuckDB code."""
