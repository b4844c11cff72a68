from scipy import sparse as scipy_sparse
from scipy.sparse.linalg import spsolve

from .case import *

NUMBERS = ["int8", "int32", "int64", "float16", "float32", "float32", "float64", "complex64", "complex128"]


def entries(c):
    """A shape, and the rows and columns of some entries. Often one row has half of them, or most rows have none."""
    shape = tuple(0 if c.chance(0.02) else int(c.size ** c.random.uniform(0, 0.8)) for _ in "ab")
    count = int(c.size ** c.pick([0.3, 0.8, 1])) * (0 not in shape) * c.chance(0.97)
    rows, columns = (c.random.integers(max(n, 1), size=count) for n in shape)
    if count and c.chance(0.3):
        rows = c.random.choice(rows[:5], count)
    if count and c.chance(0.5):
        rows[::2] = rows[0]
    return shape, rows, columns


def matrix(c):
    """A matrix from one of the three forms, SciPy's, that of the entries' magnitudes, and its type. Sums of its entries are exact."""
    (shape, rows, columns), dtype = entries(c), available(c.pick(NUMBERS))
    values = c.random.integers(-2, 3, len(rows)) * (1 + 2j if dtype.kind == "c" else 1)
    expected, sizes = scipy_sparse.coo_array((values, (rows, columns)), shape).tocsr(), [f"i{n}" for n in shape]
    load = lambda indices: c.load(indices.astype(c.pick(["int32", "int64", "uint32"])))
    form = c.pick(["csr", "csr", "fromTriplets"] + ["fromDense"] * (math.prod(shape) < 20 * c.size))
    if form == "fromDense":
        arguments = [c.load(expected.toarray().astype(dtype))]
    elif form == "fromTriplets":
        arguments = sizes + [load(rows), load(columns), c.load(values.astype(dtype))]
    else:
        order, offsets = np.argsort(rows, kind="stable"), np.r_[0, np.bincount(rows, minlength=shape[0]).cumsum()]
        arguments = sizes + [load(offsets), load(columns[order]), c.load(values[order].astype(dtype))]
    if dtype == "int8" and np.abs(expected.data).max(initial=0) > 127:
        raise ValueError
    own = c.hold(form, "cSparseMatrix", *arguments)
    magnitudes = scipy_sparse.coo_array((np.abs(values), (rows, columns)), shape).tocsr()
    return (c.hold("transpose", own), expected.T, magnitudes.T, dtype) if c.chance(0.3) else (own, expected, magnitudes, dtype)


def solution(c):
    """A matrix with so strong a diagonal that far fewer steps than these reach the type's precision."""
    size, dtype = c.pick([1, 9, 3000]), available(c.pick(["float32", "float64", "complex64"]))
    half = scipy_sparse.coo_array((c.numbers((2 * size,), dtype, False), c.random.integers(size, size=(2, 2 * size))), (size, size))
    both = half + half.conj().T
    expected = (both + scipy_sparse.eye_array(size) * (1 + 2 * abs(both).sum(1).max())).astype(dtype).tocsr()
    own = c.hold("csr", "cSparseMatrix", size, size, *map(c.load, [expected.indptr, expected.indices, expected.data]))
    b = c.array((size,), [dtype, "int16"], False)
    x = spsolve(expected.astype(np.result_type(dtype, "float64")), b.data.astype(np.result_type(b.dtype, "float64")))
    c.call("conjugateGradient", x.astype(dtype), own, b, "i200")
    c.epsilons, c.scale = 32, np.abs(x).max()


@family("vector", "matrix", "conjugateGradient")
def sparse_product(c, kind):
    if kind == "conjugateGradient":
        return solution(c)
    own, expected, magnitudes, dtype = matrix(c)
    shape = (expected.shape[1],) + (c.pick([1, 2, 3, 16, 37]),) * (kind == "matrix")
    dense = c.array(shape, [dtype] if c.chance(0.6) else NUMBERS, False)
    dtype, exact = available(np.result_type(dtype, dense.dtype)), dense.data.astype(np.result_type(dense.dtype, "int64"))
    c.call("matmul", (expected @ exact).astype(dtype), own, dense)
    if dtype.kind in "fc":
        c.epsilons, c.scale = 8, magnitudes @ np.abs(exact)


@family("toDense", "rowOffsets", "columnIndices", "values", "withValues")
def sparse_forms(c, name):
    if name == "toDense":
        own, expected, _, dtype = matrix(c)
        if math.prod(expected.shape) > 100 * c.size:
            raise ValueError
        return c.call(name, expected.toarray().astype(dtype), own)
    shape, rows, columns = entries(c)
    values = c.random.integers(-9, 9, len(rows)).astype("float32")
    expected = scipy_sparse.coo_array((values, (rows, columns)), shape).tocsr()
    own = c.hold("fromTriplets", "cSparseMatrix", *[f"i{n}" for n in shape], c.load(rows), c.load(columns), c.load(values))
    if name == "withValues":
        others = c.array((expected.nnz,), ["int32"], False)
        replaced = scipy_sparse.csr_array((others.data, expected.indices, expected.indptr), shape)
        return c.call("matmul", replaced @ np.ones(shape[1], "int32"), c.hold(name, own, others), c.load(np.ones(shape[1], "int32")))
    c.call(name, dict(rowOffsets=expected.indptr.astype("int32"), columnIndices=expected.indices.astype("int32"), values=expected.data)[name], own)
