"""The forecasts of weather models, from files and from the servers of their makers."""
