"""Scores of forecasts against what fell."""
