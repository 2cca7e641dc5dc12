"""Computer algebra. It only proposes: whoever uses a factor, a root or an antiderivative proves what it needs."""
