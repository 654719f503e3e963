"""The hands-free pointer's logic, and a back end for each desktop."""
