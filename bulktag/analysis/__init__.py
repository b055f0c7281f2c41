"""From a dataset to answers: queries, rankings, exports and the report."""
