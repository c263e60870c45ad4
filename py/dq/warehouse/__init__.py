"""The one executor: many aggregates in few scans, through the user's adapter."""
