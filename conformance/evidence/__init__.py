"""What a law may look at: a trial, its history, and comparisons of outcomes."""
