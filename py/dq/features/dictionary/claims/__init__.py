"""Rules that read what an entry claims from its fields and its prose. Nothing here runs a query."""
