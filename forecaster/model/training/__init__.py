"""Keras networks and their training. Needs the `train` extra."""
