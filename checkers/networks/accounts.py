"""A plan in words, with its weights."""

from collections.abc import Iterator
from typing import Final

from lemmacheck.checkers.explaining import Describe
from lemmacheck.checkers.networks.plans import Plan
from lemmacheck.checkers.networks.vectors import indices
from lemmacheck.claims.core.terms import Term

_PHRASES: Final = {
    "affine_network": "{}",
    "added_layer": "the activation, then {}",
    "affine_image": "{}, merged with its last layer",
    "affine_input": "{}, merged with its first layer",
    "constant_network": "nothing but an output bias",
    "sum_of_networks": "the sum of those two, side by side",
    "stacked_networks": "those two side by side",
    "composed_networks": "the second of those after the first",
    "rescaled_network": "each layer's weights scaled down",
    "deepened_network": "layers that pass their values on",
    "padded_network": "layers that compute `relu(t) - relu(-t)`",
}
_ROLES: Final = {"U": "A", "u": "b"}


def in_words(plan: Plan, describe: Describe) -> str:
    """The affine maps of the plan, from the input on, and the other laws that it uses."""

    def text(term: Term) -> str:
        return describe(term).strip("`")

    def array(shape: list[Term], term: Term) -> str:
        if listed := indices(shape[0]) if shape else None:
            return f"[{', '.join(array(shape[1:], term(k)) for k in listed)}]"
        return text(term)

    def phrases(plan: Plan) -> Iterator[str]:
        yield from (phrase for part in plan.parts[::-1] for phrase in phrases(part))
        values = {_ROLES.get(name, name): value for name, value in plan.values.items()}
        if plan.known:
            yield f"the network `{text(plan.member.name)}`" if plan.member.name else "a known network"
        elif "A" in values:
            shape = [values.get("n", plan.member.outputs), values.get("k", plan.member.inputs)]
            yield _PHRASES[plan.law].format(
                f"weights `{array(shape, values['A'])}` and biases `{array(shape[:1], values['b'])}`"
            )
        elif plan.law in _PHRASES:
            yield _PHRASES[plan.law]

    return f"The network is built from {'; '.join(phrases(plan))}."
