"""What every driver builds on: the plain rewriter, its events, and the steps that call it."""
