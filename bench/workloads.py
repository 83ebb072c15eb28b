"""Gathers the workloads of every learner."""

from . import boost, forest, linear, search, svm

TABLES = {**svm.TABLES, **search.TABLES, **linear.TABLES, **forest.TABLES, **boost.TABLES}
"""The workloads that are reported together, by a name that the command line takes too."""

GROUPS = {
    name: [workload for table in tables for workload in TABLES[table]]
    for name, tables in forest.GROUPS.items()
}
"""Names for several tables at once."""

RACES = [*svm.RACES, *search.RACES, *linear.RACES, *forest.RACES, *boost.RACES]

MIXES = forest.MIXES

WORKLOADS = {workload.name: workload for table in TABLES.values() for workload in table}
