"""What holds eventually of a formula: expansions with proved remainders, after Gruntz."""
