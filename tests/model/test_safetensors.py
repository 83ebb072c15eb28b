"""A model file is what docs/model-file.md says, as read by the safetensors library."""

import json
import zlib

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file
from scipy import sparse

from hedgerow import SVC

X = np.random.default_rng(0).normal(size=(31, 3))
LAYOUTS = {
    "float64": X,
    "float32": X.astype(np.float32),
    "sparse": sparse.csr_array(X),
    "no entries": sparse.csr_array(X.shape),
}


@pytest.fixture(params=LAYOUTS)
def saved(request, tmp_path):
    estimator = SVC(C=2.5, device="cpu").fit(LAYOUTS[request.param], np.arange(len(X)) % 3)
    estimator.save(tmp_path / "model.hr")
    return estimator, tmp_path / "model.hr"


def test_safetensors_finds_the_fitted_arrays(saved):
    estimator, path = saved
    with safe_open(path, "np") as file:
        assert file.metadata() == {"format": "hedgerow", "format_version": "1"}
    arrays = load_file(path)
    assert arrays["learner_name"].tobytes() == b"svm\0"
    assert arrays["options/C"].tobytes() == b"2.5\0"
    assert arrays["transform/n_cols"].shape == ()
    assert arrays["transform/n_cols"] == X.shape[1]
    np.testing.assert_array_equal(arrays["learner/support"], estimator.support_)
    np.testing.assert_array_equal(arrays["learner/intercept"], estimator.intercept_)


def test_the_last_array_is_the_crc_of_all_before_it(saved):
    contents = saved[1].read_bytes()
    checksum = zlib.crc32(contents[:-4]).to_bytes(4, "little")
    assert contents[-4:] == checksum == load_file(saved[1])["checksum"].tobytes()


def test_every_array_is_aligned_in_the_file(saved):
    contents = saved[1].read_bytes()
    start = 8 + int.from_bytes(contents[:8], "little")
    header = json.loads(contents[8:start])
    for name, array in load_file(saved[1]).items():
        assert (start + header[name]["data_offsets"][0]) % array.itemsize == 0, name
