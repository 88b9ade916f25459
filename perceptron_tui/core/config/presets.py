"""The presets, and their defaults for each update rule and architecture."""

from dataclasses import replace
from fractions import Fraction

from perceptron_tui.core.config.fields import OPTIONS_BY_FIELD, TrainingConfig
from perceptron_tui.core.config.parsers import AUTO
from perceptron_tui.core.enums import (
    Algorithm,
    CategoryImputation,
    ClassWeight,
    Initializer,
    OutlierHandling,
    Preset,
    SampleOrder,
    Scaling,
    SplitMethod,
    TermWeighting,
    UpdateCondition,
    WeightSelection,
)

PRESETS = {
    Preset.TEXTBOOK: TrainingConfig(),
    Preset.PRACTICAL: TrainingConfig(
        preset=Preset.PRACTICAL,
        max_epochs=20,
        sample_order=SampleOrder.SHUFFLE,
        weight_selection=WeightSelection.AUTO,
        scaling=Scaling.AUTO,
        test_size=SplitMethod.FOLDS,
        update_condition=UpdateCondition.AUTO,
        class_weight=ClassWeight.AUTO,
        outlier_handling=OutlierHandling.AUTO,
        category_imputation=CategoryImputation.AUTO,
        term_weighting=TermWeighting.TFIDF,
    ),
}


def get_preset_config(preset: Preset, algorithm: Algorithm, has_hidden_layers: bool) -> TrainingConfig:
    if not has_hidden_layers:
        if algorithm is Algorithm.PERCEPTRON:
            return PRESETS[preset]
        # A second epoch of Hebb's rule would only add the same updates again.
        max_epochs = 1 if algorithm is Algorithm.HEBB else PRESETS[preset].max_epochs
        return replace(PRESETS[preset], learning_rate=Fraction(AUTO), max_epochs=max_epochs)
    return replace(
        PRESETS[preset],
        learning_rate=Fraction(AUTO),
        max_epochs=AUTO,
        initial_weights=Initializer.RANDOM,
        decays_rate=preset is Preset.PRACTICAL,
    )


def apply_preset(config: TrainingConfig, preset: Preset) -> TrainingConfig:
    defaults = get_preset_config(preset, config.algorithm, bool(config.hidden_sizes))
    changes = {
        field_name: getattr(defaults, field_name)
        for field_name, option in OPTIONS_BY_FIELD.items()
        if option.in_preset
    }
    if config.test_size is SplitMethod.GIVEN:
        del changes["test_size"]
    return replace(config, **changes)
