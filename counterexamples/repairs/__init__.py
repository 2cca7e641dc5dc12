"""Close variants of a false claim that may be true. Nothing here is trusted: a repair counts once it is proved."""
