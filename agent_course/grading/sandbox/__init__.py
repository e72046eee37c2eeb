"""Where a submitted notebook runs. Three kinds of process take part.

The command holds a `worker.Worker` for each job. Each worker starts a supervisor, which has no keys and enforces the
limits. For each notebook, the supervisor starts a session, which confines itself and then runs the cells.
"""
