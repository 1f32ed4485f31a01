"""The s3 backend keeps states in a bucket, and locks them with an object or in DynamoDB."""
