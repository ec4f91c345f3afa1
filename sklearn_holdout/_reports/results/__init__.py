"""What the reports return, computed from held-out predictions alone."""
