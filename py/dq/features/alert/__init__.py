"""`dq alert`, which docs/alerts.md describes.

`topics` lists what is wrong, and `memory` loads what a destination was told. `news` compares the two, with
`endings` to judge what is no longer wrong. `message` words the news, `delivery` sends it, and `command` does
all this for each destination. Start with records.py.
"""
