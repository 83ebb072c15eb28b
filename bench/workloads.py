"""Gathers the workloads of every learner."""

from . import forest, svm

TABLES = {**svm.TABLES, **forest.TABLES}
"""The workloads that are reported together, by a name that the command line takes too."""

RACES = [*svm.RACES, *forest.RACES]

MIXES = forest.MIXES

WORKLOADS = {workload.name: workload for table in TABLES.values() for workload in table}
