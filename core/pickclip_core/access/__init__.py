"""Who may do what: switches, scopes and credentials."""
