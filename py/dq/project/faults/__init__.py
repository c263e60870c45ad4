"""Reads the models' SQL to say where a fault can have come from. model/symptoms.py defines the terms.

project/lineage/ answers another question, which values can reach a column, and needs the warehouse for it.
This package needs only the artifacts, follows joins too, and reads only the columns that it is asked about.
"""

from dq.project.faults.tracer import FaultTracer

__all__ = ["FaultTracer"]
