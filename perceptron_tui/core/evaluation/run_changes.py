"""How a run's data differs from that of the run before, and whether its accuracy does beyond noise."""

import math
import zlib
from dataclasses import dataclass
from enum import Enum, IntEnum, auto

import numpy as np

from perceptron_tui.core.arrays import BoolArray, IntArray
from perceptron_tui.core.data.dataset import Dataset
from perceptron_tui.core.data.duplicates import hash_rows
from perceptron_tui.core.data.row_ids import NO_ROW, find_rows_by_id
from perceptron_tui.core.data.schema import NumberedFeatures
from perceptron_tui.core.evaluation.metrics import ClassificationMetrics

SIGNIFICANCE_LEVEL = 0.05
FINGERPRINT_WIDTH = 4


class RowOutcome(IntEnum):
    UNTESTED = 0
    CORRECT = 1
    INCORRECT = 2


@dataclass(frozen=True, eq=False)
class RunFingerprint:
    """What the next run is compared with.

    `table` is (rows, 4) int64: each row's id, the hashes of its features and its label, and its RowOutcome.
    """

    column_hash: int
    table: IntArray


class Significance(Enum):
    WITHIN_NOISE = auto()
    BETTER = auto()
    WORSE = auto()
    # The difference would be beyond noise, but the choice of the changed test rows can account for it.
    CONFOUNDED = auto()


@dataclass(frozen=True)
class PairedTest:
    """McNemar's exact test, on the `shared_count` unchanged rows that both runs were tested on.

    Identical rows are not independent, so they count once in the other fields. `gain_count` rows went from
    incorrect to correct, and `loss_count` from correct to incorrect. The dropped rows are those that the
    earlier run was tested on, and that were since deleted, relabelled or edited.
    """

    shared_count: int
    gain_count: int
    loss_count: int
    dropped_correct_count: int
    dropped_incorrect_count: int

    @property
    def p_value(self) -> float:
        return compute_sign_test_p_value(self.gain_count, self.loss_count)

    @property
    def significance(self) -> Significance:
        """Rows are dropped after their outcome was seen, so each is assumed to count against a difference."""
        if self.p_value >= SIGNIFICANCE_LEVEL:
            return Significance.WITHIN_NOISE
        if self.gain_count > self.loss_count:
            verdict, support = Significance.BETTER, self.gain_count
            opposition = self.loss_count + self.dropped_correct_count
        else:
            verdict, support = Significance.WORSE, self.loss_count
            opposition = self.gain_count + self.dropped_incorrect_count
        is_robust = (
            support > opposition and compute_sign_test_p_value(support, opposition) < SIGNIFICANCE_LEVEL
        )
        return verdict if is_robust else Significance.CONFOUNDED


@dataclass(frozen=True)
class RunChanges:
    """The counts are of rows. With other columns, edited rows cannot be told apart, and are not counted."""

    relabelled_count: int
    edited_count: int
    deleted_count: int
    added_count: int
    is_reordered: bool
    has_other_columns: bool
    has_other_test_rows: bool
    paired_test: PairedTest | None


def compute_sign_test_p_value(first_count: int, second_count: int) -> float:
    """Return the two-sided probability of a split at least this uneven, from tosses of a fair coin."""
    total, smaller = first_count + second_count, min(first_count, second_count)
    counts = np.arange(1, smaller + 1)
    log_binomials = np.append(0.0, np.cumsum(np.log((total - counts + 1) / counts)))
    return min(1.0, 2 * float(np.exp(log_binomials - total * math.log(2)).sum()))


def create_fingerprint(dataset: Dataset, test: ClassificationMetrics | None) -> RunFingerprint:
    schema = dataset.schema
    outcomes = np.full(len(dataset), RowOutcome.UNTESTED)
    if test:
        outcomes[test.rows] = RowOutcome.CORRECT
        outcomes[test.mistaken_rows] = RowOutcome.INCORRECT
    if schema.is_multilabel:
        label_hashes = hash_rows(dataset.labels).view(np.int64)
    else:
        # A new class shifts the indices of others, so the names are hashed. UNLABELLED indexes the last hash.
        class_hashes = [_hash_value((schema.label_name, name)) for name in (*schema.classes, None)]
        label_hashes = np.array(class_hashes)[dataset.labels]
    features = () if isinstance(schema.features, NumberedFeatures) else schema.features
    columns = (schema.label_name, len(schema.features), [(item.name, item.type.value) for item in features])
    table = np.column_stack([dataset.row_ids, dataset.value_hashes.view(np.int64), label_hashes, outcomes])
    return RunFingerprint(_hash_value(columns), table.astype(np.int64, copy=False))


def _hash_value(value: object) -> int:
    """Unlike `hash`, this is the same in every process."""
    return zlib.crc32(ascii(value).encode())


def compare_fingerprints(earlier: RunFingerprint, later: RunFingerprint) -> RunChanges:
    old_ids, old_values, old_labels, old_outcomes = earlier.table.T
    later_rows = find_rows_by_id(later.table[:, 0], old_ids)
    is_kept = later_rows != NO_ROW
    _, values, labels, outcomes = later.table[later_rows].T
    has_other_columns = earlier.column_hash != later.column_hash
    is_relabelled = is_kept & (labels != old_labels)
    is_edited = is_kept & (values != old_values) & (not has_other_columns)
    is_unchanged = is_kept & ~is_relabelled & ~is_edited
    was_tested, is_tested = old_outcomes != RowOutcome.UNTESTED, outcomes != RowOutcome.UNTESTED
    was_correct, was_incorrect = old_outcomes == RowOutcome.CORRECT, old_outcomes == RowOutcome.INCORRECT

    def count_distinct_rows(mask: BoolArray) -> int:
        return len(np.unique(old_values[mask] ^ old_labels[mask]))

    paired_test = PairedTest(
        shared_count=int(np.count_nonzero(is_unchanged & was_tested & is_tested)),
        gain_count=count_distinct_rows(is_unchanged & was_incorrect & (outcomes == RowOutcome.CORRECT)),
        loss_count=count_distinct_rows(is_unchanged & was_correct & (outcomes == RowOutcome.INCORRECT)),
        dropped_correct_count=count_distinct_rows(~is_unchanged & was_correct),
        dropped_incorrect_count=count_distinct_rows(~is_unchanged & was_incorrect),
    )
    kept_count = int(np.count_nonzero(is_kept))
    has_tests = was_tested.any() and is_tested.any()
    return RunChanges(
        relabelled_count=int(np.count_nonzero(is_relabelled)),
        edited_count=int(np.count_nonzero(is_edited)),
        deleted_count=len(earlier.table) - kept_count,
        added_count=len(later.table) - kept_count,
        is_reordered=bool((np.diff(later_rows[is_kept]) < 0).any()),
        has_other_columns=has_other_columns,
        has_other_test_rows=bool(has_tests and (is_unchanged & (was_tested != is_tested)).any()),
        paired_test=paired_test if paired_test.shared_count else None,
    )
