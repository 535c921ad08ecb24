"""ProNE (Zhang et al. 2019) in SciPy, with the paper's settings. Its authors' code is no package."""

from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.special import iv
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

TERMS, CENTRE, WIDTH = 10, 0.2, 0.5


def prone(adjacency: Any, dim: int) -> Any:
    """`adjacency` is symmetric, in single precision."""
    return propagated(adjacency, factorised(adjacency, dim))


def factorised(adjacency: Any, dim: int) -> Any:
    matrix = normalize(adjacency, "l1")
    popularity = np.ravel(matrix.sum(axis=0)) ** 0.75
    matrix.data = np.log(matrix.data / (popularity / popularity.sum())[matrix.indices])
    return scaled(*randomized_svd(matrix, dim, n_iter=5, random_state=0)[:2])


def propagated(adjacency: Any, vectors: Any) -> Any:
    """A Gaussian band of the Laplacian's spectrum, as a Chebyshev series."""
    eye = sparse.identity(adjacency.shape[0], "f4", "csr")
    with_loops = adjacency + eye
    off_centre = eye * (1 - CENTRE) - normalize(with_loops, "l1")
    previous, term = vectors, off_centre @ (off_centre @ vectors) / 2 - vectors
    band = float(iv(0, WIDTH)) * previous
    for order in range(1, TERMS):
        if order > 1:
            previous, term = term, off_centre @ (off_centre @ term) - 2 * term - previous
        band += float(2 * (-1) ** order * iv(order, WIDTH)) * term
    return scaled(*linalg.svd(with_loops @ (vectors - band), full_matrices=False)[:2])


def scaled(left: Any, singular_values: Any) -> Any:
    return normalize(left * np.sqrt(singular_values))
