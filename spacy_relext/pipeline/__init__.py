"""The components, and loading and evaluating a pipeline."""
