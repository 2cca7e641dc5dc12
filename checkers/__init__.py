"""Why a claim is true: the kernel, and the untrusted provers that propose proofs to it. Private."""
