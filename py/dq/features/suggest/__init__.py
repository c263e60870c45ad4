"""`dq suggest` proposes checks from terms, keys and profiles, and tries each on its table."""
