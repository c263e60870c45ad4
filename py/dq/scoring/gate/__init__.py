"""`dq gate`: whether a scorecard is good enough."""
