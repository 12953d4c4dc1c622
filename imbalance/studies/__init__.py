"""The site's studies: each is a declaration run by the engine, or a plain stored function."""
