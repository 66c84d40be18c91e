"""What OAuth keeps: clients, their requests for access, and grants. Every secret is stored as its hash."""
