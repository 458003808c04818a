"""What people see: the command line, the report, the explorer and the early warning."""
