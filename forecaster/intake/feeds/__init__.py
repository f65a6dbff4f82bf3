"""The live sources, and the HTTP code that they share."""
