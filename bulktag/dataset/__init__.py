"""The Parquet dataset: schemas, staging, merge, commit and manifest."""
