"""What is built on Stable-Baselines3 and torch."""
