"""`dq rules propose`: turns requests in plain words into rules for a ruleset, and tries them."""
