import os

# An exception in a rule must fail the test, here and in workers, and not pass for a lack of proof.
os.environ["LEMMACHECK_RAISE"] = "1"
