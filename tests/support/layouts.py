"""Rows in a layout that the library must put right first."""

from scipy import sparse


def unsorted_csr(X):
    flipped = sparse.csr_array(X[:, ::-1])
    return sparse.csr_array((flipped.data, X.shape[1] - 1 - flipped.indices, flipped.indptr))
