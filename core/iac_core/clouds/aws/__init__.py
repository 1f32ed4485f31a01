"""This package logs in to AWS as the SDK that OpenTofu uses would."""
