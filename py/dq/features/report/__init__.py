"""`dq report`: the scorecard as one HTML file. The script in page/ draws it from the data in it."""
