"""Pickclip beside its peers. Run `scripts/benchmark`; pytest collects nothing here."""
