"""All that the course changes in LangChain: the debug switch, look-ups, and a rerun. docs/migrating.md lists it."""
