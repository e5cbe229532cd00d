"""The registered Thinc layers around the networks."""
