"""The modules of the viewer. `viewer.js` is the one to start reading from."""
