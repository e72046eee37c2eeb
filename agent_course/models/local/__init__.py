"""A real model on this computer. docs/local-model.md describes it."""
