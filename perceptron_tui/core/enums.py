"""The closed sets of values in a TrainingConfig. Each value is a released spelling."""

from enum import StrEnum


class Preset(StrEnum):
    TEXTBOOK = "textbook"
    PRACTICAL = "practical"


class Algorithm(StrEnum):
    """Each member selects a class of learning/rules.py."""

    PERCEPTRON = "perceptron"
    DELTA = "delta"
    HEBB = "hebb"
    PASSIVE_AGGRESSIVE = "passive-aggressive"
    LOGISTIC = "logistic"


class Course(StrEnum):
    """Each member but NONE selects the options of a textbook in courses.py."""

    NONE = "none"
    ROSENBLATT = "rosenblatt"
    CS188 = "cs188"
    DUDA_HART = "duda-hart"
    FAUSETT = "fausett"
    FREUND_SCHAPIRE = "freund-schapire"
    HAGAN = "hagan"
    LI_HANG = "li-hang"
    LIN = "lin"
    MITCHELL = "mitchell"
    MITX = "mitx"
    NEGNEVITSKY = "negnevitsky"
    RASCHKA = "raschka"
    SCIKIT_LEARN = "scikit-learn"


class UpdateCondition(StrEnum):
    """Update on a wrong output, which is score > 0 (GT) or score >= 0 (GE); or if y * score <= margin.

    AUTO is MARGIN with a margin that suits the data, or GT where that does not apply.
    """

    GT = "gt"
    GE = "ge"
    MARGIN = "margin"
    AUTO = "auto"


class Initializer(StrEnum):
    ZEROS = "zeros"
    ONES = "ones"
    RANDOM = "random"


class BiasNotation(StrEnum):
    BIAS = "bias"
    THRESHOLD = "threshold"


class TargetNotation(StrEnum):
    """AUTO is BINARY, or for the labels -1 and 1, BIPOLAR with the same updates."""

    AUTO = "auto"
    BINARY = "binary"
    BIPOLAR = "bipolar"


class UpdateForm(StrEnum):
    """Whether an update is learning_rate * (target - output) * x, or learning_rate * y * x with y = ±1."""

    ERROR = "error"
    SIGN = "sign"


class SampleOrder(StrEnum):
    FILE = "file"
    SHUFFLE = "shuffle"


class Multiclass(StrEnum):
    """AUTO is one unit for two classes, and ARGMAX for more."""

    AUTO = "auto"
    ARGMAX = "argmax"
    ONE_VS_REST = "ovr"


class WeightSelection(StrEnum):
    """Which weights of a run become its model. AUTO is LAST after convergence, and AVERAGE otherwise."""

    LAST = "last"
    AVERAGE = "average"
    POCKET = "pocket"
    VOTED = "voted"
    AUTO = "auto"


class Scaling(StrEnum):
    NONE = "none"
    STANDARD = "standard"
    MAX_ABS = "max"
    AUTO = "auto"


class Activation(StrEnum):
    """The function that maps a hidden unit's score to its output."""

    AUTO = "auto"
    TANH = "tanh"
    SIGMOID = "sigmoid"
    RELU = "relu"
    STEP = "step"


class Loss(StrEnum):
    CROSS_ENTROPY = "cross-entropy"
    SQUARED = "squared"


class BatchSize(StrEnum):
    """A batch size that is not a number: ALL is every training row."""

    ALL = "all"


class SplitMethod(StrEnum):
    """Test rows that are not a fraction: GIVEN selects Dataset.test_mask, and FOLDS cross-validates."""

    GIVEN = "given"
    FOLDS = "folds"


class ClassWeight(StrEnum):
    NONE = "none"
    BALANCED = "balanced"
    AUTO = "auto"


class OutlierHandling(StrEnum):
    KEEP = "keep"
    CLIP = "clip"
    AUTO = "auto"


class CategoryImputation(StrEnum):
    """What a missing category becomes: the most frequent category (MODE), or a category of its own."""

    MODE = "mode"
    CATEGORY = "category"
    AUTO = "auto"


class TermWeighting(StrEnum):
    """The value of a word in a text: its count, or its sublinear tf-idf in a row of unit length."""

    COUNTS = "counts"
    TFIDF = "tfidf"
