"""Rules about plain text. Nothing here knows of spaCy."""
