"""Times the appendix on 500 checked claims, of which 200 are false: python benchmarks/appendix.py"""

import time

from lemmacheck.api.functions import findings_of
from lemmacheck.reports.appendix import ENDINGS, render

GROUP = """
step square_{k} "A square is not negative"
  given x, y in real
  show (x - {k} * y)^2 >= 0
step product_{k} "A product is below half a sum of squares"
  given x, y in real
  show {k} * x * y <= {k} * (x^2 + y^2) / 2
step growth_{k} "Squaring never shrinks"
  given x in (0, inf)
  show {k} * x^2 >= {k} * x
step norms_{k} "A sum bounds a norm"
  given v in real^2
  show {k} * norm(v) <= {k} * sum(v)
theorem result_{k} "A result that rests on these"
  at "Theorem {k}"
  uses square_{k}, product_{k}, growth_{k}, norms_{k}
"""


def main() -> None:
    findings = findings_of("".join(GROUP.format(k=k) for k in range(1, 101)))
    print(f"{sum(found.failed for found in findings.claims)} of {len(list(findings.claims))} claims fail")
    for ending in ENDINGS:
        started = time.perf_counter()
        size = len(render(findings, ending))
        print(f"{ending:6} {time.perf_counter() - started:4.1f} s  {size >> 10:5} kB")


if __name__ == "__main__":
    main()
