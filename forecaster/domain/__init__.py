"""Rain days, districts, grids and IMD's classes: the words that every stage shares."""
