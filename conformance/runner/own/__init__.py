"""Work on a case that a user wrote, in which the patterns are the suspects."""
