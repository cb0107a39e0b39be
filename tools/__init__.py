"""What builds the book. None of it is installed with the package."""
