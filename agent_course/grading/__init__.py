"""Mark students' notebooks: find whose they are, run them confined, and write the tables and pages."""
