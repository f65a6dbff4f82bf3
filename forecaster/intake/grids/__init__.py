"""Gridded files of readings and of guidance."""
