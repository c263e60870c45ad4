"""Measures how many false descriptions the dictionary's audit catches, and how many true ones it flags."""
