import os
import signal

import pytest

# An exception in a rule must fail the test, here and in workers, and not pass for a lack of proof.
os.environ["LEMMACHECK_RAISE"] = "1"

# A shell starts a background job with Ctrl-C ignored, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def no_sample_warns(monkeypatch):
    """The search then tries false goals too, and only the kernel stands in their way."""
    from lemmacheck.checkers.engine.samples import Finding, Sampler

    monkeypatch.setattr(Sampler, "judge", lambda *_: Finding(broken=False, reliable=True))
