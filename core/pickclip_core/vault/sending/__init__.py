"""Previewing and sending saved requests, and the record of what was sent."""
