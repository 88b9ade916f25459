"""The configuration fields. Options, the settings form, validation and saved files derive from them."""

from dataclasses import dataclass, fields
from fractions import Fraction
from functools import partial
from typing import Annotated, Any, get_args

from perceptron_tui.core import limits
from perceptron_tui.core.config.parsers import (
    AUTO,
    allow_auto,
    allow_none,
    parse_batch_size,
    parse_hidden_sizes,
    parse_initial_weights,
    parse_test_size,
    parse_tolerance,
)
from perceptron_tui.core.courses import COURSES
from perceptron_tui.core.enums import (
    Activation,
    Algorithm,
    BatchSize,
    BiasNotation,
    CategoryImputation,
    ClassWeight,
    Course,
    Initializer,
    Loss,
    Multiclass,
    OutlierHandling,
    Preset,
    SampleOrder,
    Scaling,
    SplitMethod,
    TargetNotation,
    TermWeighting,
    UpdateCondition,
    UpdateForm,
    WeightSelection,
)
from perceptron_tui.core.exact import (
    parse_integer,
    parse_number,
)
from perceptron_tui.core.options import (
    Option,
    OptionGroup,
    create_choice_option,
    create_flag_option,
    parse_nonnegative_number,
    parse_number_list,
    parse_positive_number,
)

MAX_FOLDS = 1000
MAX_KERNEL_DEGREE = 10
# The automatic activation is ReLU from this many units in every hidden layer, and tanh below.
MIN_RELU_UNITS = 32
_AUTO_OPTION_NAMES = ("rate", "epochs", "batch_size")
MAX_NGRAMS = 2


# fmt: off
@dataclass(frozen=True)
class TrainingConfig:
    """Everything that, with a dataset, determines a run. The defaults are the textbook preset."""

    preset: Annotated[Preset, create_choice_option(
        "preset", "Preset", OptionGroup.TRAINING,
        "textbook is the plain rule on every row; practical shuffles, scales, averages and "
        "cross-validates",
        {Preset.TEXTBOOK: "Textbook", Preset.PRACTICAL: "Practical"},
    )] = Preset.TEXTBOOK
    course: Annotated[Course, create_choice_option(
        "course", "Course", OptionGroup.TRAINING,
        "sets the textbook preset, with the rule and notation of this book or course",
        {course: definition.title for course, definition in COURSES.items()},
    )] = Course.NONE
    learning_rate: Annotated[Fraction, Option(
        "rate", "Learning rate", OptionGroup.TRAINING,
        "the learning rate, a decimal or a fraction such as 1/3, or auto",
        allow_auto(parse_positive_number),
    )] = Fraction(1)
    max_epochs: Annotated[int, Option(
        "epochs", "Epoch limit", OptionGroup.TRAINING,
        "the maximum number of passes over the samples, or auto",
        allow_auto(partial(parse_integer, minimum=1, maximum=limits.MAX_EPOCHS)),
    )] = 1000
    algorithm: Annotated[Algorithm, create_choice_option(
        "algorithm", "Algorithm", OptionGroup.RULE,
        "the update rule; delta is Adaline, and logistic gives probabilities",
        {algorithm: algorithm.capitalize() for algorithm in Algorithm},
        in_preset=False,
    )] = Algorithm.PERCEPTRON
    update_condition: Annotated[UpdateCondition, create_choice_option(
        "rule", "Rule", OptionGroup.RULE,
        "gt fires above 0; ge fires at 0 too; margin also updates when a score is correct by no more than "
        "the margin; auto is margin with a margin that suits the data",
        {
            UpdateCondition.GT: "Fires above 0",
            UpdateCondition.GE: "Fires at 0 and above",
            UpdateCondition.MARGIN: "Updates within the margin",
            UpdateCondition.AUTO: "Automatic margin",
        },
    )] = UpdateCondition.GT
    margin: Annotated[Fraction, Option(
        "margin", "Margin", OptionGroup.RULE,
        "the dead zone of the margin rule",
        parse_nonnegative_number,
    )] = Fraction(0)
    initial_weights: Annotated[Initializer | tuple[Fraction, ...], Option(
        "init", "Start weights", OptionGroup.INITIALIZATION,
        "zeros, ones, random, or a list such as 0.5,-1; for each of several units, 1,2;3,4",
        parse_initial_weights,
    )] = Initializer.ZEROS
    bias_notation: Annotated[BiasNotation, create_choice_option(
        "offset", "Bias or threshold", OptionGroup.NOTATION,
        "write a bias b, or a threshold equal to -b",
        {BiasNotation.BIAS: "Bias b", BiasNotation.THRESHOLD: "Threshold θ = −b"},
        in_preset=False,
    )] = BiasNotation.BIAS
    initial_biases: Annotated[tuple[Fraction, ...], Option(
        "bias", "Start bias", OptionGroup.INITIALIZATION,
        "one number, or one for each unit; 0 if empty",
        parse_number_list,
    )] = ()
    fixed_bias: Annotated[bool, create_flag_option(
        "fixed_bias", "Fixed bias", OptionGroup.INITIALIZATION,
        "keep the bias at its start value",
    )] = False
    target_notation: Annotated[TargetNotation, create_choice_option(
        "targets", "Targets", OptionGroup.NOTATION,
        "write targets as 0 and 1 (binary) or as -1 and +1 (bipolar); auto follows the labels",
        {
            TargetNotation.AUTO: "Automatic",
            TargetNotation.BINARY: "0 and 1",
            TargetNotation.BIPOLAR: "−1 and +1",
        },
        in_preset=False,
    )] = TargetNotation.AUTO
    update_form: Annotated[UpdateForm, create_choice_option(
        "step", "Step", OptionGroup.NOTATION,
        "error steps by rate*(target - output), which is twice the rate with bipolar targets; sign steps by "
        "the rate",
        {UpdateForm.ERROR: "rate·(target − output)·x", UpdateForm.SIGN: "rate·y·x, with y = ±1"},
        in_preset=False,
    )] = UpdateForm.ERROR
    sample_order: Annotated[SampleOrder, create_choice_option(
        "order", "Order", OptionGroup.TRAINING,
        "take samples as listed, or reshuffle them each epoch",
        {SampleOrder.FILE: "As listed", SampleOrder.SHUFFLE: "Shuffled each epoch"},
    )] = SampleOrder.FILE
    seed: Annotated[int, Option(
        "seed", "Seed", OptionGroup.TRAINING,
        "fixes the shuffle, the test rows and a random start",
        partial(parse_integer, minimum=0, maximum=limits.MAX_SEED),
        in_preset=False,
    )] = 0
    multiclass: Annotated[Multiclass, create_choice_option(
        "multiclass", "Many classes", OptionGroup.RULE,
        "argmax updates two units on a mistake; ovr trains each class against the rest; auto is argmax, "
        "but one unit for two classes",
        {
            Multiclass.AUTO: "Automatic",
            Multiclass.ARGMAX: "Highest score wins (argmax)",
            Multiclass.ONE_VS_REST: "One against the rest",
        },
    )] = Multiclass.AUTO
    weight_selection: Annotated[WeightSelection, create_choice_option(
        "keep", "Weights kept", OptionGroup.RULE,
        "the weights that become the model: the last, their average, the best seen (pocket), a vote "
        "of all (voted), or auto: the last on convergence, else the average",
        {
            WeightSelection.LAST: "The last",
            WeightSelection.AVERAGE: "The average",
            WeightSelection.POCKET: "The best seen (pocket)",
            WeightSelection.VOTED: "A vote of all (voted)",
            WeightSelection.AUTO: "Automatic",
        },
    )] = WeightSelection.LAST
    scaling: Annotated[Scaling, create_choice_option(
        "scale", "Scaling", OptionGroup.PREPROCESSING,
        "standard gives each feature mean 0 and standard deviation 1; max divides a feature by its "
        "largest size, if that is above 1; auto is standard, or max for sparse data, or none for pixels and "
        "bits",
        {
            Scaling.NONE: "None",
            Scaling.STANDARD: "Standardised",
            Scaling.MAX_ABS: "At most 1",
            Scaling.AUTO: "Automatic",
        },
    )] = Scaling.NONE
    test_size: Annotated[Fraction | SplitMethod, Option(
        "test", "Test rows", OptionGroup.EVALUATION,
        "the fraction of each class held out for testing, such as 0.2; or folds, to cross-validate",
        parse_test_size,
    )] = Fraction(0)
    polynomial_features: Annotated[bool, create_flag_option(
        "products", "Added features", OptionGroup.NONLINEARITY,
        "add the products and squares of the features",
        in_preset=False,
    )] = False
    kernel_degree: Annotated[int, Option(
        "degree", "Kernel degree", OptionGroup.NONLINEARITY,
        "above 1, learn with the kernel (1 + gamma x.z)^degree",
        partial(parse_integer, minimum=1, maximum=MAX_KERNEL_DEGREE),
        in_preset=False,
    )] = 1
    kernel_gamma: Annotated[Fraction | None, Option(
        "gamma", "Kernel gamma", OptionGroup.NONLINEARITY,
        "the kernel's scale; auto picks a power of ten to suit the data",
        allow_none(parse_positive_number),
        in_preset=False,
    )] = None
    refine: Annotated[bool, create_flag_option(
        "refine", "Refine", OptionGroup.EVALUATION,
        "where the data has a true rule: check every input, add mistakes, train again",
        in_preset=False,
    )] = False
    positive_class: Annotated[str, Option(
        "positive", "Positive class", OptionGroup.NOTATION,
        "of two classes, the one that fires; the later if not given",
        str,
        in_preset=False,
    )] = ""
    dual: Annotated[bool, create_flag_option(
        "dual", "Dual form", OptionGroup.NOTATION,
        "show alpha for each row, and the Gram matrix",
        in_preset=False,
    )] = False
    shows_deltas: Annotated[bool, create_flag_option(
        "deltas", "Weight changes", OptionGroup.NOTATION,
        "add a column to the trace for the change of each weight",
        in_preset=False,
    )] = False
    has_ternary_output: Annotated[bool, create_flag_option(
        "ternary", "Dead zone output", OptionGroup.NOTATION,
        "with the margin rule and bipolar targets, write the output as 0 within the margin",
        in_preset=False,
    )] = False
    fold_count: Annotated[int | None, Option(
        "folds", "Folds", OptionGroup.EVALUATION,
        "the number of cross-validation folds; auto is 5, or one split above 20,000 rows",
        allow_none(partial(parse_integer, minimum=2, maximum=MAX_FOLDS)),
    )] = None
    class_weight: Annotated[ClassWeight, create_choice_option(
        "class_weight", "Class weights", OptionGroup.RULE,
        "balanced gives every class the same total weight; auto does so if a rare class would be ignored",
        {ClassWeight.NONE: "None", ClassWeight.BALANCED: "Balanced", ClassWeight.AUTO: "Automatic"},
    )] = ClassWeight.NONE
    outlier_handling: Annotated[OutlierHandling, create_choice_option(
        "outliers", "Outliers", OptionGroup.PREPROCESSING,
        "clip limits a few extreme values to the range of the others, for scaling and training",
        {OutlierHandling.KEEP: "Kept", OutlierHandling.CLIP: "Clipped", OutlierHandling.AUTO: "Automatic"},
    )] = OutlierHandling.KEEP
    category_imputation: Annotated[CategoryImputation, create_choice_option(
        "impute", "Missing categories", OptionGroup.PREPROCESSING,
        "a missing category becomes the commonest one (mode), or a category of its own",
        {
            CategoryImputation.MODE: "The commonest category",
            CategoryImputation.CATEGORY: "A category of its own",
            CategoryImputation.AUTO: "Automatic",
        },
    )] = CategoryImputation.MODE
    batch_size: Annotated[int | BatchSize, Option(
        "batch_size", "Batch size", OptionGroup.RULE,
        "how many samples are scored with the same weights before their updates are summed: a number, all or "
        "auto",
        allow_auto(parse_batch_size),
    )] = AUTO
    l1: Annotated[Fraction, Option(
        "l1", "L1 penalty", OptionGroup.RULE,
        "each sample moves every weight toward 0 by rate*l1",
        parse_nonnegative_number,
        in_preset=False,
    )] = Fraction(0)
    l2: Annotated[Fraction, Option(
        "l2", "L2 penalty", OptionGroup.RULE,
        "each sample shrinks every weight by the fraction rate*l2",
        parse_nonnegative_number,
        in_preset=False,
    )] = Fraction(0)
    hidden_sizes: Annotated[tuple[int, ...], Option(
        "hidden", "Hidden units", OptionGroup.HIDDEN_LAYERS,
        "the units in each hidden layer, such as 4 or 16,16, trained by backpropagation; 0 for none",
        parse_hidden_sizes,
        in_preset=False,
    )] = ()
    activation: Annotated[Activation, create_choice_option(
        "activation", "Activation", OptionGroup.HIDDEN_LAYERS,
        f"the function of the hidden units; auto is tanh, or relu from {MIN_RELU_UNITS} units a layer; with "
        "step, only the output layer learns",
        {
            Activation.AUTO: "Automatic",
            Activation.TANH: "tanh",
            Activation.SIGMOID: "Sigmoid",
            Activation.RELU: "ReLU",
            Activation.STEP: "Step",
        },
        in_preset=False,
    )] = Activation.AUTO
    loss: Annotated[Loss, create_choice_option(
        "loss", "Loss", OptionGroup.HIDDEN_LAYERS,
        "what backpropagation minimises; most textbook exercises use squared, with sigmoid units",
        {Loss.CROSS_ENTROPY: "Cross-entropy", Loss.SQUARED: "Squared error"},
        in_preset=False,
    )] = Loss.CROSS_ENTROPY
    tolerance: Annotated[Fraction, Option(
        "tolerance", "Tolerance", OptionGroup.HIDDEN_LAYERS,
        "a sample whose outputs are all this close to their targets does not update a network",
        parse_tolerance,
        in_preset=False,
    )] = Fraction(1, 20)
    decays_rate: Annotated[bool, create_flag_option(
        "decay", "Rate decay", OptionGroup.HIDDEN_LAYERS,
        "lower a network's rate linearly, to 0 at the epoch limit",
    )] = False
    term_weighting: Annotated[TermWeighting, create_choice_option(
        "words", "Word values", OptionGroup.PREPROCESSING,
        "in a text column, a word's value is its count, or its sublinear tf-idf",
        {TermWeighting.COUNTS: "Counts", TermWeighting.TFIDF: "tf-idf"},
    )] = TermWeighting.COUNTS
    ngrams: Annotated[int, Option(
        "ngrams", "Word n-grams", OptionGroup.PREPROCESSING,
        "in a text column, 1 uses words, and 2 adds pairs of adjacent words",
        partial(parse_integer, minimum=1, maximum=MAX_NGRAMS),
        in_preset=False,
    )] = 1
    cutoff: Annotated[Fraction | None, Option(
        "cutoff", "Cut-off", OptionGroup.EVALUATION,
        "of two classes, predict the positive one above this score, or auto; it does not change training",
        allow_none(parse_number),
        in_preset=False,
    )] = None
    # fmt: on

    @property
    def effective_learning_rate(self) -> Fraction:
        """The multiple of x that an update adds. With bipolar targets, target - output is ±2."""
        uses_error = self.algorithm is Algorithm.PERCEPTRON and self.update_form is UpdateForm.ERROR
        if uses_error and self.target_notation is TargetNotation.BIPOLAR:
            return 2 * self.learning_rate
        return self.learning_rate

    @property
    def has_penalty(self) -> bool:
        return bool(self.l1 or self.l2)

    @property
    def uses_batches(self) -> bool:
        return self.batch_size not in (AUTO, 1)

    @property
    def is_mistake_driven(self) -> bool:
        """Whether the weights stop changing once every sample is classified correctly, by any margin."""
        return self.algorithm is Algorithm.PERCEPTRON and not self.has_penalty

    @property
    def uses_threshold(self) -> bool:
        """Whether a bias b is written as the threshold -b."""
        return self.bias_notation is BiasNotation.THRESHOLD

    @property
    def uses_kernel(self) -> bool:
        return self.kernel_degree > 1

    def get_option_value(self, option_name: str) -> Any:
        """Return None for an automatic number."""
        value = getattr(self, FIELD_NAMES[option_name])
        return None if option_name in _AUTO_OPTION_NAMES and value == AUTO else value

    def get_batch_size(self, row_count: int) -> int:
        """Return the number of samples in a full batch of a resolved config."""
        return row_count if isinstance(self.batch_size, BatchSize) else min(self.batch_size, row_count)


OPTIONS_BY_FIELD: dict[str, Option] = {
    field.name: get_args(field.type)[1] for field in fields(TrainingConfig)
}
FIELD_NAMES = {option.name: field_name for field_name, option in OPTIONS_BY_FIELD.items()}

OPTIONS = {option.name: option for option in OPTIONS_BY_FIELD.values()}
# An alternative spelling of the option "bias", with the opposite sign.
THRESHOLD_OPTION = Option(
    "threshold",
    "Start threshold",
    OptionGroup.INITIALIZATION,
    "the start bias, written as a threshold equal to -bias",
    parse_number_list,
)
