"""What gets recorded, where it is kept and how it is found."""
