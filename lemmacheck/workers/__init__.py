"""What runs in another process or on another machine, and the means to start and stop it."""
