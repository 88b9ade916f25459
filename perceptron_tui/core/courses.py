"""The conventions of well-known textbooks, as options over the textbook preset."""

from collections.abc import Mapping
from typing import NamedTuple

from perceptron_tui.core.enums import Course


class CourseDefinition(NamedTuple):
    title: str
    options: Mapping[str, str]


# What selecting a course resets, of the options that selecting a preset does not.
DEFAULT_NOTATION = {"offset": "bias", "targets": "auto", "step": "error", "ternary": "no"}
_SIGN_STEP = {"targets": "bipolar", "step": "sign"}
_MARGIN_RULE = _SIGN_STEP | {"rule": "margin"}
_ONE_VS_REST = {"rule": "margin", "multiclass": "ovr"}

COURSES = {
    Course.NONE: CourseDefinition("None", {}),
    Course.ROSENBLATT: CourseDefinition("Rosenblatt's rule", {"targets": "binary"}),
    Course.CS188: CourseDefinition("Berkeley CS188", _SIGN_STEP | {"rule": "ge"}),
    Course.DUDA_HART: CourseDefinition("Duda and Hart", _MARGIN_RULE),
    Course.FAUSETT: CourseDefinition("Fausett", _MARGIN_RULE | {"ternary": "yes"}),
    Course.FREUND_SCHAPIRE: CourseDefinition("Freund and Schapire", _ONE_VS_REST | {"keep": "average"}),
    Course.HAGAN: CourseDefinition("Hagan", {"rule": "ge", "targets": "binary"}),
    Course.LI_HANG: CourseDefinition("Li Hang", _MARGIN_RULE),
    Course.LIN: CourseDefinition("Hsuan-Tien Lin", _MARGIN_RULE),
    Course.MITCHELL: CourseDefinition("Mitchell", {"targets": "bipolar", "rate": "0.1"}),
    Course.MITX: CourseDefinition("MITx 6.86x", _MARGIN_RULE | {"fixed_bias": "yes"}),
    Course.NEGNEVITSKY: CourseDefinition(
        "Negnevitsky",
        {"rule": "ge", "targets": "binary", "rate": "0.1", "threshold": "0.2", "fixed_bias": "yes"},
    ),
    Course.RASCHKA: CourseDefinition("Raschka", {"rule": "ge", "targets": "bipolar", "rate": "0.1"}),
    Course.SCIKIT_LEARN: CourseDefinition(
        "scikit-learn", _ONE_VS_REST | {"order": "shuffle", "epochs": "20"}
    ),
}
