"""A network as a diagram of nodes and weighted edges."""

from collections.abc import Sequence
from dataclasses import dataclass

from perceptron_tui.core.arrays import FloatArray
from perceptron_tui.core.models.model import Model
from perceptron_tui.explain.formatting import format_feature_name
from perceptron_tui.plots.charts import Chart


@dataclass(frozen=True, eq=False, kw_only=True)
class NetworkChart(Chart):
    """`node_names` has a column for the inputs and then one for each layer, and so has `node_values`.

    `weights[k]` is (units, inputs) from column k to column k + 1. `selected_node` is (column, index).
    """

    node_names: Sequence[Sequence[str]]
    node_values: Sequence[FloatArray] | None
    weights: Sequence[FloatArray]
    selected_node: tuple[int, int]


def build_network_chart(
    model: Model, unit: int, node_values: Sequence[FloatArray] | None = None, title: str = ""
) -> NetworkChart:
    """unit indexes model.unit_addresses. node_values are one sample's inputs, and each layer's outputs."""
    layer_index, unit_index = model.unit_addresses[unit]
    columns = [model.input_names, *model.layer_unit_names]
    if len(columns[-1]) == 1:
        columns[-1] = ("out",)
    return NetworkChart(
        title=title,
        node_names=[list(map(format_feature_name, names)) for names in columns],
        node_values=node_values,
        weights=[layer.coef_ for layer in model.layers],
        selected_node=(layer_index + 1, unit_index),
    )
