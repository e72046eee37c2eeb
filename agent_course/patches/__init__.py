"""All that the course changes in other libraries. docs/migrating.md lists it."""
