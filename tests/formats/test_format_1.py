from pathlib import Path

import lemmacheck


def test_a_claims_file_of_format_1_keeps_its_verdicts():
    results = lemmacheck.check(Path(__file__).with_name("format1.claims"), timeout=60, cache=False)
    assert len(results) == 10
    assert [result.name for result in results if not result.ok] == []
    assert list(results["in_prose"].gaps) == ["too_small"]
