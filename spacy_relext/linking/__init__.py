"""Tables of names, and what is built from them: ids for mentions, and hints for the tagger."""
