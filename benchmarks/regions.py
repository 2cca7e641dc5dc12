"""Times the exact counts of the regions and the pieces of a random 2-16-16-1 network on the box [-5, 5]^2."""

import time

import numpy as np

from lemmacheck.claims.lowering.statement import lower
from lemmacheck.claims.syntax.reading import parse_problem

SHAPES = {"W1": (16, 2), "b1": 16, "W2": (16, 16), "b2": 16, "w3": 16}
NETWORK = "x => dot(w3, relu(W2 @ relu(W1 @ x + b1) + b2))"


def main() -> None:
    rng = np.random.default_rng(0)
    weights = "".join(f"def {name} = {rng.normal(size=shape).round(4).tolist()}\n" for name, shape in SHAPES.items())
    for name in ("activation_regions", "pieces"):
        start = time.process_time()
        statement = lower(parse_problem(f"{weights}claim c\nlet n = {name}({NETWORK}, -5, [5, 5])\nshow true"))
        print(f"{name}: {statement.stages[-1].scope['n']} in {time.process_time() - start:.1f} s")


if __name__ == "__main__":
    main()
