"""Charts and maps, drawn from summaries."""
