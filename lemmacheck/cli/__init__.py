"""The command line: its grammar, and a module for what each command does."""
