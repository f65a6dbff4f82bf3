"""Five-day rainfall guidance for Rajasthan's districts, divisions and dams."""
