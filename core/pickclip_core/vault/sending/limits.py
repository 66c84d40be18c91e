"""The bounds of one execution."""

DEFAULT_MS = 30_000
MAX_MS = 60_000
MAX_BODY_BYTES = 256 << 10
