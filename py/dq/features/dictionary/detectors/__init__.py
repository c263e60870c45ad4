"""The detectors, which compare a dictionary's claims with the warehouse and with the project.

A detector is a function that takes an AuditedTable or an AuditedEntry and yields Detections (see audited.py).
To add one, list it in ../audit.py.
"""
