"""The hands-free pointer."""
