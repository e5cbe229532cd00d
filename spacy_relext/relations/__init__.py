"""From entities to candidate pairs, and from scores to relations."""
