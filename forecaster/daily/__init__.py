"""The daily run, its alerts, its status and the scheduler."""
