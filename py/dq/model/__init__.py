"""Records, the catalogue of checks, errors and wording. This layer imports no other."""
