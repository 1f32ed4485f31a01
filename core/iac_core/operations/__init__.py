"""What a user can ask for, as functions from a frozen request to frozen results. Prints nothing."""
