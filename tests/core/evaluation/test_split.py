import numpy as np
import pytest

from perceptron_tui.core.evaluation.split import assign_folds, split_rows
from perceptron_tui.workspace import edits
from perceptron_tui.workspace.storage import load_workspace, save_workspace
from perceptron_tui.workspace.workspace import Workspace
from tests.core.problems import create_config, create_dataset


def generate_dataset(seed):
    """Return 100 distinct rows in classes of 70, 25 and 5, followed by copies of 20 of them."""
    rng = np.random.RandomState(seed)
    rows = np.append(np.arange(100), rng.randint(100, size=20))
    return create_dataset(rng.randn(100, 2)[rows], rng.permutation(np.repeat([0, 1, 2], [70, 25, 5]))[rows])


@pytest.mark.parametrize("seed", range(3))
def test_folds_are_stratified_and_keep_identical_rows_together(seed):
    dataset = generate_dataset(seed)
    folds = assign_folds(dataset, 5, seed)
    for fold in range(5):
        assert np.bincount(dataset.labels[:100][folds[:100] == fold]).tolist() == [14, 5, 1]
    assert len({(*sample, fold) for sample, fold in zip(dataset.x.tolist(), folds, strict=True)}) == 100


@pytest.mark.parametrize("test_size", ["folds", "0.2"])
def test_a_row_keeps_its_fold_through_edits_and_saving(tmp_path, test_size):
    def get_assignments(dataset):
        is_test = np.isin(np.arange(len(dataset)), split_rows(dataset, config)[1])
        values = assign_folds(dataset, 5, 0) if test_size == "folds" else is_test
        return dict(zip(dataset.row_ids.tolist(), values.tolist(), strict=True))

    config, rng = create_config(test=test_size), np.random.RandomState(0)
    workspace = Workspace("rows", generate_dataset(0), config)
    expected = get_assignments(workspace.dataset)
    for _ in range(10):
        dataset = edits.delete_row(workspace.dataset, rng.randint(100))
        dataset = edits.set_label(dataset, rng.randint(100), rng.randint(3))
        workspace = workspace.apply_changes(dataset=edits.add_row(dataset, rng.randn(2), 0))
    save_workspace(workspace, tmp_path / "rows.perceptron")
    actual = get_assignments(load_workspace(tmp_path / "rows.perceptron").dataset)
    surviving_ids = actual.keys() & expected.keys()
    assert len(surviving_ids) >= 110
    assert [actual[row_id] for row_id in surviving_ids] == [expected[row_id] for row_id in surviving_ids]
