"""Jinja templates and styles, installed as forecaster.templates."""
