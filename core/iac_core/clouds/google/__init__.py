"""This package logs in to Google Cloud as OpenTofu does. Its library is in the extra `gcp`."""
