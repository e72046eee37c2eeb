"""What the tools run on. It is internal, and imports nothing else of the course: use the tools in `helpers`."""
