"""The gcs backend keeps states in Google Cloud Storage, and locks each with a second object."""
