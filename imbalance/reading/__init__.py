"""Reading a user's table: the file, then the values in it."""
