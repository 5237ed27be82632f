"""Monte Carlo option pricing with the same bits on every GPU and CPU.

results = lockstep.price("book.yaml")  # or a dict with the same keys
frame = results.to_pandas()
"""

from lockstep import _native
from lockstep._calibration import Calibration, Fit, Forward, Quote
from lockstep._default_engine import calibrate, explain, paths, price, report
from lockstep._draws import Draws
from lockstep._engine import Engine
from lockstep._errors import Cancelled, DeviceError, Error, Fault, JobError
from lockstep._explanation import CashFlow, Explanation, Paths, Step
from lockstep._exposure import ExposurePoint, NettedTrade, NettingSet
from lockstep._job import Job
from lockstep._machine import Gpu, Machine, this_machine
from lockstep._results import Report, Results
from lockstep._rows import Exercise, Greek, Row, Run, Total, ValueAtRisk, VarLevel

__version__: str = _native.version
numerics_version: int = _native.numerics_version
"""Releases with the same number give the same bits for the same job."""

__all__ = [
    "Calibration",
    "Cancelled",
    "CashFlow",
    "DeviceError",
    "Draws",
    "Engine",
    "Error",
    "Exercise",
    "Explanation",
    "ExposurePoint",
    "Fault",
    "Fit",
    "Forward",
    "Gpu",
    "Greek",
    "Job",
    "JobError",
    "Machine",
    "NettedTrade",
    "NettingSet",
    "Paths",
    "Quote",
    "Report",
    "Results",
    "Row",
    "Run",
    "Step",
    "Total",
    "ValueAtRisk",
    "VarLevel",
    "calibrate",
    "explain",
    "numerics_version",
    "paths",
    "price",
    "report",
    "this_machine",
]
