"""`dq dictionary`: a data dictionary that is tested against the warehouse."""
