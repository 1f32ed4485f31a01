"""Planning: told what each instance should look like, it asks the provider what that would take."""
