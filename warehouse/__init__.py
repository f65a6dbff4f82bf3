"""SQL and district tables, installed as forecaster.warehouse."""
