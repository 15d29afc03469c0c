"""Random clusters that reach every scheduling rule."""
