"""What the commands do: each module joins stages into one piece of work."""
