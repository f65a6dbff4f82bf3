"""Next-day rainfall guidance for Rajasthan's districts."""
