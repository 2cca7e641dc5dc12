"""Why a claim is false: the untrusted search for witnesses. Private."""
