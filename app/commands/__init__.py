"""One module per command. Each defines `command` and imports heavy code only when it runs."""
