"""From a violation to its cause: known bugs, facts and the reducer."""
