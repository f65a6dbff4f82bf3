"""What to believe, the means of gauges, and which source gives an area's figure."""
