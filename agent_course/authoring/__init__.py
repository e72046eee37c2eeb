"""What an instructor makes from the course: lessons of their own, and hand-outs. `export` packs by the same rules."""
