"""One back end a desktop, behind the interface in `backend`."""
