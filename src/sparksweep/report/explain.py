"""A decision tree, or a linear model's weights, as text: with the table's own names, spellings and units."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from sparksweep.fitted.features import Coded, Feature, Filled, Lookup, WasMissing
from sparksweep.fitted.heads import Linear, Trees
from sparksweep.fitted.model import Member
from sparksweep.table.load import Profile


def tree(member: Member, table: Profile) -> str:
    head, label = member.head, table.label
    assert isinstance(head, Trees)
    assert label

    def lines(node: int, indent: str) -> Iterator[str]:
        if head.left[node] < 0:
            best = int(head.value[node].argmax())
            share = f"{head.value[node, best]:.0%} of {head.count[node]:,.0f} rows"
            yield f"{indent}predict {label.classes[best]} ({share})"
            return
        sides = _sides(member.features[head.feature[node]], head, node, table)
        for word, side, child in zip(("if", "else"), sides, (head.left[node], head.right[node]), strict=True):
            yield f"{indent}{word} {side}"
            yield from lines(child, indent + "  ")

    return "\n".join(lines(0, ""))


def _sides(feature: Feature, head: Trees, node: int, table: Profile) -> tuple[str, str]:
    name, cut = _names(feature, table)[0], head.threshold[node]
    if isinstance(feature, WasMissing):
        return f"{feature.variable.name} is present", name
    if isinstance(feature, Coded):
        left = head.subsets[head.subset[node]] if head.subset[node] >= 0 else np.arange(feature.size) <= cut
        levels = _levels(feature, table)
        first, second = (", ".join(level for code, level in enumerate(levels) if left[code] == side) for side in (1, 0))
        return f"{name} in [{first}]", f"{name} in [{second}]"
    value = np.datetime64(int(cut // 1), "D") if feature.variable.date_part == "days" else f"{cut:.10g}"
    return f"{name} <= {value}", f"{name} > {value}"


def weights(member: Member, table: Profile) -> str:
    head, label = member.head, table.label
    assert isinstance(head, Linear)
    assert label
    names = [*(name for feature in member.features for name in _names(feature, table)), "(intercept)"]
    rows = zip(names, np.vstack([head.weights, head.intercept]), strict=True)
    title = f"log odds of {', '.join(label.classes[-len(head.intercept) :])}, for each scaled feature"
    return "\n".join([title, *(f"{' '.join(f'{weight:9.3f}' for weight in row)}  {name}" for name, row in rows)])


def _names(feature: Feature, table: Profile) -> list[str]:
    name = feature.variable.name
    match feature:
        case Filled():
            return [name, *(f"{name} from {low:g} to {high:g}" for low, high in pairwise(feature.knots))]
        case WasMissing():
            return [f"{name} is missing"]
        case Coded():
            return (
                [f"{name} = {level}" for level in _levels(feature, table)] if feature.encoding == "one_hot" else [name]
            )
        case Lookup():
            return [f"{name} ({feature.meaning})"]


def _levels(feature: Coded, table: Profile) -> list[str]:
    spellings = table.spellings(feature.variable)
    names = {feature.other: "(other)", feature.gap: "(missing)"}
    names |= {code: spellings.get(level, level) for level, code in feature.codes.items()}
    return [names[code] for code in range(feature.size)]
