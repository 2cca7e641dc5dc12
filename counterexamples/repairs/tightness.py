"""How tight a bound is in each regime of its parameters, by stratified hill climbing. To be used `quietly`.

A bound can be attained somewhere and still be useless, as `1 / eps` is in the place of `eps`. So each scalar's range
is cut into strata, the closest approach of the two sides is sought in each, and that is set against the original's.
"""

from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

import numpy as np

from lemmacheck.checkers.numeric.arithmetic import SURE, Array
from lemmacheck.claims.core.terms import ZERO, Term, conjuncts
from lemmacheck.claims.lowering.statement import Statement
from lemmacheck.counterexamples.repairs.clouds import Cloud

_QUANTILES: Final = (0.15, 0.5, 0.85)
_CLIMBS: Final = 4
_TIED: Final = 1e-9
#: Beyond this logarithm of a ratio, one loose bound is as bad as another.
_FAR: Final = 3.0


class Slack(NamedTuple):
    """Each is the logarithm of a ratio of the two sides."""

    #: At their closest approach.
    least: float
    #: Beyond the original's, along the parameter where that is most.
    regime: float
    #: Beyond the original's, at an average input. It is negative for a bound that is sharper on the whole.
    typical: float


class Tightness:
    """The original's closest approaches in one cloud. The points that attain them are added to the cloud."""

    def __init__(self, original: Statement, cloud: Cloud) -> None:
        self._original, self._cloud = original, cloud
        met = cloud.points[:, cloud.margins(original.hypothesis) >= 0]
        scalars = cloud.scalars(met).items() if met.shape[1] else ()
        self._edges = {variable: np.unique(np.quantile(values, _QUANTILES)) for variable, values in scalars}
        self._bounds = bounds_of(original.conclusion)
        if self._bounds:
            cloud.points = np.hstack([cloud.points, self._climbed(original, self._bounds, cloud)[1]])
        is_met = cloud.margins(original.hypothesis) > 0
        self._broken = [bound for bound in self._bounds if (cloud.margins(bound)[is_met] < 0).any()]
        self._closest = self._climbed(original, self._broken, cloud)[0] if self._broken else {}

    def slack(self, statement: Statement, cloud: Cloud) -> Slack | bool:
        """Of a variant, in a cloud of its own hypotheses. Or whether it may hold, if there is nothing to measure."""
        bounds = [b for b in bounds_of(statement.conclusion) if b not in self._bounds or b in self._broken]
        if not bounds or (self._bounds and not self._broken):
            return True
        closest, best = self._climbed(statement, bounds, cloud)
        if cloud.failing(statement, best).shape[1]:
            return False
        if not closest:
            return True
        excess: dict[Term | None, list[float]] = {}
        for (variable, stratum), gap in closest.items():
            before = max(self._closest.get((variable, stratum), 0), 0)
            excess.setdefault(variable, []).append(min(max(gap - before, 0), _FAR))
        is_met = self._cloud.margins(self._original.hypothesis) >= 0
        new, old = (np.clip(_gaps(b, self._cloud, self._cloud.points), 0, _FAR) for b in (bounds, self._broken))
        changes = (new - old * bool(self._broken))[is_met]
        typical = float(np.nanmean(changes)) if np.isfinite(changes).any() else 0.0
        return Slack(max(min(closest.values()), 0), float(max(map(np.mean, excess.values()))), typical)

    def _climbed(
        self, statement: Statement, bounds: Sequence[Term], cloud: Cloud
    ) -> tuple[dict[tuple[Term | None, int], float], Array]:
        """The least gap in each stratum, and the points that have them."""
        points, best, gaps = cloud.points, cloud.points[:, :0], np.zeros(0)
        chosen: dict[tuple[Term | None, int], int] = {}
        closest = {}
        for climb in range(_CLIMBS + 1):
            found = np.where(cloud.margins(statement.hypothesis, points) > 0, _gaps(bounds, cloud, points), np.nan)
            # Where the original is tied as well, as at x = y, every variant is tight.
            if self._bounds and statement.conclusion is not self._original.conclusion:
                found[(abs(found) <= _TIED) & (abs(_gaps(self._bounds, cloud, points)) <= _TIED)] = np.nan
            points, gaps = np.hstack([best, points]), np.concatenate([gaps, found])
            chosen = dict(self._elites(cloud, points, gaps))
            closest = {stratum: float(gaps[k]) for stratum, k in chosen.items()}
            kept = sorted(set(chosen.values()))
            best, gaps = points[:, kept], gaps[kept]
            if not kept or not len(points) or climb == _CLIMBS:
                break
            points = cloud.near(best)
        return closest, best

    def _elites(self, cloud: Cloud, points: Array, gaps: Array) -> Iterator[tuple[tuple[Term | None, int], int]]:
        order = np.argsort(gaps, kind="stable")[: np.count_nonzero(np.isfinite(gaps))]
        if len(order):
            yield (None, 0), int(order[0])
        for variable, values in cloud.scalars(points[:, order]).items():
            strata, firsts = np.unique(np.searchsorted(self._edges.get(variable, []), values), return_index=True)
            yield from (((variable, int(k)), int(order[first])) for k, first in zip(strata, firsts, strict=True))


def bounds_of(conclusion: Term) -> list[Term]:
    """Its inequalities, which may stand under `forall`."""
    return [part for part in conjuncts(conclusion) if _compares(part, ("le", "lt"))]


def equations_of(conclusion: Term) -> list[Term]:
    return [part for part in conjuncts(conclusion) if _compares(part, ("eq",))]


def _compares(formula: Term, relations: tuple[str, ...], is_quantified: bool = False) -> bool:
    match formula.op:
        case "forall":
            return _compares(formula.args[0].args[0], relations, True)
        case "or" if is_quantified:  # The range of an index, and then what is said of it.
            return any(_compares(part, relations, True) for part in formula.args if not _is_about_indices(part))
        case "and":
            return all(_compares(part, relations, is_quantified) for part in formula.args)
    return formula.op in relations


def _is_about_indices(formula: Term) -> bool:
    return formula.op in ("le", "lt") and any(side.op == "bound" for side in formula.args)


def _gaps(bounds: Sequence[Term], cloud: Cloud, points: Array) -> Array:
    """About log(large side / small side) for the tightest of the bounds: nan if unknown, or if both sides vanish."""
    gaps = np.full(points.shape[1], np.nan)
    for bound in bounds:
        margins = cloud.margins(bound, points)
        margins = np.where(margins == 0, np.nan, np.where(abs(margins) <= SURE, 0, margins))
        if bound.op in ("le", "lt") and ZERO not in bound.args:
            small, large = (cloud.values(side, points) for side in bound.args)
            margins = np.where(margins == 0, 0, (large - small)) / (abs(small) + abs(large))
        gaps = np.fmin(gaps, 2 * np.arctanh(np.clip(margins, -0.99999, 0.99999)))
    return gaps
