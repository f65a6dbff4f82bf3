"""Readers that turn files and feeds into checked readings."""
