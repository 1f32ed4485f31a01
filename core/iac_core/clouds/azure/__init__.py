"""This package logs in to Azure as OpenTofu does. Its libraries are in the extra `azure`."""
