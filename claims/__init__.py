"""What is said: the claim language and its meaning. Private, and trusted."""
