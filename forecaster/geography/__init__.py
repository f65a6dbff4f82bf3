"""Grids, areas and their sets, the land that each covers, and place names."""
