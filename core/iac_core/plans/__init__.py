"""Plans: the model, the saved file and the JSON form."""
