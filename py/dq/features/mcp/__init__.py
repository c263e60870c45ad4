"""`dq mcp`, which lets an assistant call dq over the Model Context Protocol.

`tools.py` describes the tools. `server.py` speaks the protocol, and starts `worker.py` as a new process for
each call. The answer comes from `results.py`, `library.py` or `live.py`, and `pages.py` keeps it small.
"""
