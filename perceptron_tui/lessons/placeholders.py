"""Placeholders such as `{play}`, which stand for an action's key in a lesson's text."""

import re
from collections.abc import Callable

from perceptron_tui.core.errors import InputError
from perceptron_tui.core.text import quote_text
from perceptron_tui.lessons.validation import suggest_name

# The ids of the app's bindings. They are listed so that a command can check a lesson without Textual.
ACTION_NAMES = frozenset(
    """
    add add_class add_feature answer apply_order back best_cutoff browse carry chart check choose clear
    clear_selection clear_view close_trace column_type columns compare_rules copy curves cut_column delete
    delete_feature duplicate edit epoch epoch_back eraser export extend_selection fill filter find find_next
    find_previous finish fix flip gate generate go_to go_to_epoch help hidden hint jump keep_weights
    label_column leave_subset lesson lesson_text mark_test merge_classes mistakes move move_on_pad new
    next_guide_step next_panel next_problem notes open_file open_samples other_rows pace palette pen
    place_points play practice preset previous_guide_step products quit random_start redo relabel
    rename_class rename_feature reset retrain runs save select_all select_matching select_row set_weights
    settings show_data show_results show_train sort step step_back switch_editor theme to_scratch toggle
    toggle_guide toggle_numbered toggle_one trace try_input turn_feature turn_unit type_bits type_cutoff
    undo update update_back use_column view worst_first zoom
    """.split()  # noqa: SIM905
)
_PLACEHOLDER = re.compile(r"\{(?P<literal>\{[A-Za-z][\w-]*\})\}|\{(?P<action>[A-Za-z][\w-]*)\}")


def list_actions(text: str) -> list[str]:
    return [match["action"] for match in _PLACEHOLDER.finditer(text) if match["action"]]


def check_placeholders(text: str) -> None:
    for name in list_actions(text):
        if name not in ACTION_NAMES:
            hint = suggest_name(name, ACTION_NAMES) or "help in the app lists their names"
            raise InputError(f"{quote_text(f'{{{name}}}')} is not an action; {hint}")


def replace_placeholders(text: str, get_key_label: Callable[[str], str]) -> str:
    """Replace each action by its key between backticks, and `{{word}}` by `{word}`."""

    def replace(match: re.Match[str]) -> str:
        if match["action"] in ACTION_NAMES:
            return f"`{get_key_label(match['action'])}`"
        return match["literal"] or match[0]

    return _PLACEHOLDER.sub(replace, text)
