"""What a report says, as values and sentences."""
