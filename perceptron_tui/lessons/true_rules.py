"""The true rules and decision lists that a lesson file can name."""

from dataclasses import replace

from msgspec import Struct

from perceptron_tui.core import limits
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.decision_list import DecisionList
from perceptron_tui.core.data.ground_truth import BitCountGroundTruth, MaskGroundTruth
from perceptron_tui.core.data.synthetic import create_bit_counter, create_line_detector
from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import quote_text
from perceptron_tui.lessons.documents import CountRule, DecisionListDocument, LinesRule, MasksRule, Table
from perceptron_tui.lessons.validation import convert_named_table, convert_table, prefix_errors_with_key

_RULE_KEY = "data.true_rule"
_DECISION_LIST_KEY = "data.decision_list"
_RULE_TYPES: dict[str, type[Struct]] = {"count": CountRule, "lines": LinesRule, "masks": MasksRule}
# Verifying a model evaluates its true rule on up to 200,000 inputs.
MAX_RULE_FEATURES = limits.MAX_GRID_SIDE**2


def apply_true_rule(dataset: Dataset, table: Table) -> Dataset:
    """Return the empty `dataset` with the rule. If it has no classes, it gets those that the rule implies."""
    rule, schema = convert_named_table(table, _RULE_TYPES, _RULE_KEY), dataset.schema
    with prefix_errors_with_key(_RULE_KEY):
        max_feature_count = limits.MAX_BIT_WIDTH if isinstance(rule, CountRule) else MAX_RULE_FEATURES
        if len(schema.features) > max_feature_count:
            raise InputError(f"this rule takes at most {max_feature_count} features")
        if schema.categorical_indices or schema.text_indices:
            raise InputError("a true rule takes only zeros and ones, not categories or text")
        if isinstance(rule, CountRule):
            return _apply_count_rule(dataset, rule)
        if isinstance(rule, LinesRule):
            return _apply_lines_rule(dataset, rule)
        assert isinstance(rule, MasksRule)
        return _apply_masks_rule(dataset, rule)


def _apply_count_rule(dataset: Dataset, rule: CountRule) -> Dataset:
    schema, class_names = dataset.schema, list(map(str, rule.classes))
    if class_names and len(class_names) != len(rule.cutoffs) + 1:
        raise InputError("classes needs one more entry than cutoffs")
    counter = create_bit_counter(len(schema.features), rule.cutoffs, class_names)
    if schema.is_multilabel or dataset.decision_list:
        return replace(dataset, ground_truth=counter.ground_truth)
    if schema.classes:
        raise InputError("give the classes in this table, instead of in data.classes")
    return replace(counter, schema=replace(schema, classes=counter.schema.classes))


def _apply_lines_rule(dataset: Dataset, rule: LinesRule) -> Dataset:
    schema = dataset.schema
    if len(schema.shape) != 2:
        raise InputError("lines need a grid, such as data.shape = [3, 3]")
    height, width = schema.shape
    detector = create_line_detector(height, width, rule.orientation)
    if schema.classes:
        return replace(dataset, ground_truth=detector.ground_truth)
    return replace(detector, schema=replace(schema, classes=detector.schema.classes, is_multilabel=True))


def _apply_masks_rule(dataset: Dataset, rule: MasksRule) -> Dataset:
    feature_count = len(dataset.schema.features)
    if any(max(mask) > feature_count or len(set(mask)) < len(mask) for mask in rule.masks):
        raise InputError(f"each of masks must list distinct features, from 1 to {feature_count}")
    masks = tuple(tuple(position - 1 for position in mask) for mask in rule.masks)
    return replace(dataset, ground_truth=MaskGroundTruth(masks))


def check_unit_count(dataset: Dataset) -> None:
    """Raise InputError unless the true rule has one unit for each output, or unit of the decision list."""
    rule = dataset.ground_truth
    assert rule is not None
    unit_count = len(rule.cutoffs if isinstance(rule, BitCountGroundTruth) else rule.masks)
    output_names = dataset.schema.classes if dataset.schema.is_multilabel else ()
    if unit_count != len(dataset.decision_list.unit_names if dataset.decision_list else output_names):
        raise InputError(f"{_RULE_KEY}: data.outputs must have one name for each unit, {unit_count} in all")


def apply_decision_list(dataset: Dataset, table: Table) -> Dataset:
    document = convert_table(table, DecisionListDocument, _DECISION_LIST_KEY)
    units, classes = document.units, dataset.schema.classes
    limits.check_class_count(len(units))
    if len(set(units)) < len(units) or sorted(document.order) != sorted(units):
        raise InputError(f"{_DECISION_LIST_KEY}.order: expected each of the distinct units once")
    if len(document.classes) != len(units) + 1:
        raise InputError(f"{_DECISION_LIST_KEY}.classes: expected one more entry than units")
    for name in map(str, document.classes):
        if dataset.schema.is_multilabel or name not in classes:
            raise InputError(f"{_DECISION_LIST_KEY}.classes: {quote_text(name)} is not in data.classes")
    decision_list = DecisionList(
        tuple(units),
        tuple(map(units.index, document.order)),
        tuple(classes.index(str(name)) for name in document.classes),
    )
    return replace(dataset, decision_list=decision_list)


def serialize_true_rule(dataset: Dataset) -> Table | None:
    match dataset.ground_truth:
        case BitCountGroundTruth(cutoffs):
            return {"name": "count", "cutoffs": list(cutoffs)}
        case MaskGroundTruth(masks):
            return {"name": "masks", "masks": [[index + 1 for index in mask] for mask in masks]}
    return None


def serialize_decision_list(dataset: Dataset) -> Table | None:
    decision_list = dataset.decision_list
    if decision_list is None:
        return None
    return {
        "units": list(decision_list.unit_names),
        "order": [decision_list.unit_names[unit] for unit in decision_list.unit_order],
        "classes": [dataset.schema.classes[label] for label in decision_list.classes],
    }
