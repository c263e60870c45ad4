"""`dq report` writes the scorecard as one HTML file, which holds its data and the scripts that draw it."""
