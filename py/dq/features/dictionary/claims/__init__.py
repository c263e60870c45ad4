"""What an entry claims, read from its fields and its prose by rules. Nothing here runs a query."""
