"""Laws of the greedy drivers, and the two documents that they cite."""

HEADER = "GreedyPatternRewriteDriver.h"
GUIDE = "PatternRewriter.md, Greedy Pattern Rewrite Driver"
