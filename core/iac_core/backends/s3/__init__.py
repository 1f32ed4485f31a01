"""The s3 backend: states in a bucket, locked by an object or by DynamoDB."""
