"""From a school's files to rows, and from rows to the fields of records."""
