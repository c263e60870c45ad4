"""`dq suggest` proposes checks from glossary terms, keys and profiles, and tries each on its table."""
