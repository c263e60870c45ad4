"""`dq suggest`: checks that are ready to accept."""
