"""A record on a `Doc`, and the typed views of `doc._.relations`."""
