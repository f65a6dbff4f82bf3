"""Offices' tables of rain: read the cells, reshape them to a long table, and validate it."""
