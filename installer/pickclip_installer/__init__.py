"""`pickclip-setup`: connects AI clients to the daemon, and takes it all back."""
