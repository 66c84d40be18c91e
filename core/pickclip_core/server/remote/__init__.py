"""What the second listener serves: sign-in, and the toolsets named for remote access."""
