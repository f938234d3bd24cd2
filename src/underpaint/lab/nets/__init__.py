"""Building blocks that the methods and the metrics share."""
