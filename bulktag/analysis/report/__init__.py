"""One page of figures and charts on a dataset, or on one gene."""
