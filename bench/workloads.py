"""Gathers the workloads of every learner."""

from . import svm

TABLES = {**svm.TABLES}
"""The workloads that are reported together, by a name that the command line takes too."""

RACES = [*svm.RACES]

WORKLOADS = {workload.name: workload for table in TABLES.values() for workload in table}
