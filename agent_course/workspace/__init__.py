"""A course folder, and what can be done in it: check it, serve it, copy it, run and record its notebooks, chat."""
