"""Ways to show the record of a run. They read it, and it knows nothing of them."""
