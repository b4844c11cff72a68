from .case import *


@family()
def matmul(c):
    length = lambda: c.pick([0] + 9 * [1] + 90 * [int(c.random.integers(2, 2 + math.sqrt(c.size)))])
    (rows, depth, columns), dtypes = (length(), length(), length()), [c.pick(ALL + 8 * ["float32"]) for _ in range(c.pick([1, 1, 2]))]
    batches = c.pick([((), ()), ((), ()), ((3,), (3,)), ((2,), ()), ((2, 1), (3,))])
    a = c.array((depth,) if c.chance(0.1) else batches[0] + (rows, depth), dtypes, False)
    b = c.array((depth,) if c.chance(0.1) else batches[1] + (depth, columns), dtypes, False)
    dtype = np.result_type(a.data, b.data)
    if dtype.kind in "fc":
        c.epsilons, c.scale = 4 + math.sqrt(depth), np.abs(a.data.astype("complex128")) @ np.abs(b.data.astype("complex128"))
    c.call("matmul", (a.data.astype("complex128") @ b.data.astype("complex128") if c.epsilons else a.data @ b.data).astype(dtype), a, b)


def exact(x):
    return x.data.astype("complex128" if x.dtype.kind == "c" else "float64")


def adjoint(x):
    return np.conj(np.swapaxes(x, -1, -2))


def solved_type(*arrays):
    dtype = np.result_type(*[x.dtype for x in arrays])
    return dtype if dtype.kind in "fc" else np.dtype("float64")


def finish(c, method, result, dtype, epsilons, *arguments, scale=None):
    """The last call, whose error counts beside its largest element. Only a complex result of that type stays complex."""
    result = np.asarray(result)
    c.epsilons, c.scale = epsilons, np.abs(result).max(initial=0) if scale is None else scale
    return c.call(method, result.astype(dtype if result.dtype.kind == "c" else np.finfo(dtype).dtype), *arguments)


def batch_and_sides(c):
    """Mostly sizes for the kernels, and often ones for cuSOLVER or the host."""
    batch, (least, most) = c.pick([((), (1, 9)), ((70,), (1, 5)), ((3, 2), (2, 20)), ((), (30, 65)), ((), (65, 90)), ((2,), (82, 90))])
    return batch, *(int(n) for n in c.random.integers(least, most, 2))


def with_spectrum(c, batch, rows, columns, values, hermitian=False):
    """Random matrices with those singular values or eigenvalues, often as a transposed view."""
    dtype = c.pick(["float32", "float32", "float64", "complex64", "complex128"])
    noise = lambda n: c.random.normal(size=batch + (n, len(values), 2)) @ [1, 1j if dtype[0] == "c" else 0]
    left, right = (np.linalg.qr(noise(n))[0] for n in (rows, columns))
    a = (left * values @ adjoint(left if hermitian else right)).astype(dtype)
    order = [*range(len(batch)), len(batch) + 1, len(batch)]
    return c.transposed(c.load(a.transpose(order).copy()), order) if c.chance(0.3) else c.load(a)


def spectrum(c, count, may_vanish=False):
    """Spread, equal or repeated values of a random scale, with a condition number of up to 10."""
    values = c.pick([c.random.uniform(0.1, 1, count), np.ones(count), c.random.choice([0.5, 1], count)]) * c.pick([1, 1e-3, 300])
    return values * (np.arange(count) <= count // 2) if may_vanish and c.chance(0.4) else values


def part(c, record, name):
    return c.hold(name, record)


def adjoint_of(c, x, rank):
    return c.hold("conj", c.hold("transpose", x, ints([*range(rank - 2), rank - 1, rank - 2])))


@family("solve", "solveTriangular", "inverse", "det", "slogdet", "cholesky", "matrixPower", "lstsq")
def solvers(c, method):
    batch, n, other = batch_and_sides(c)
    epsilons = 40 + 4 * n
    if method == "lstsq":
        a = with_spectrum(c, batch, n, other, spectrum(c, min(n, other), True))
        b = c.array(c.pick([(n,), batch + (n, 3)]), [a.dtype], False)
        x = np.linalg.pinv(exact(a), 1e-4) @ exact(b)
        return finish(c, method, x, a.dtype, epsilons + 4 * other, a, b, 1e-4)
    if method == "solveTriangular":
        n, upper = c.pick([n, 2 * n + 1]), c.chance(0.5)
        a = c.load(np.eye(n, dtype="float32") * 4 + with_spectrum(c, batch, n, n, np.ones(n)).data)
        b = c.array(c.pick([(n,), batch + (n, other)]), [a.dtype], False)
        return finish(c, method, np.linalg.solve((np.triu if upper else np.tril)(exact(a)), exact(b)), a.dtype, epsilons, a, b, upper)
    values = spectrum(c, n)
    a = with_spectrum(c, batch, n, n, values / np.exp(np.log(values).mean()) if method in ("det", "matrixPower") else values, method == "cholesky")
    if method == "solve":
        b = c.array(c.pick([(n,), (n, other), batch + (n, 2)]), [a.dtype, a.dtype, "int8", "float64"], False)
        finish(c, method, np.linalg.solve(exact(a), exact(b)), solved_type(a, b), epsilons, a, b)
    elif method == "slogdet":
        at = c.pick([0, 1])
        result = np.linalg.slogdet(exact(a))[at]
        finish(c, ["sign", "logAbsDet"][at], result, a.dtype, epsilons, c.hold(method, a), scale=1 + np.abs(result))
    elif method == "cholesky":
        upper = c.chance(0.5)
        finish(c, method, np.linalg.cholesky(exact(a), upper=upper), a.dtype, epsilons, a, upper)
    elif method == "matrixPower":
        power = c.pick([-2, 0, 1, 2, 5])
        finish(c, method, np.linalg.matrix_power(exact(a), power), a.dtype, 3 * epsilons, a, power)
    else:
        finish(c, method, (np.linalg.det if method == "det" else np.linalg.inv)(exact(a)), a.dtype, epsilons, a)


@family("eigh", "eigvalsh", "qr", "svd", "svdvals", "pinv", "matrixRank")
def decompositions(c, method):
    """Vectors have no fixed signs, so the factors are multiplied again: with each other, and each unitary one with itself."""
    batch, rows, columns = batch_and_sides(c)
    is_hermitian = method.startswith("eig")
    columns = rows if is_hermitian or c.chance(0.3) else columns
    count, rank, epsilons = min(rows, columns), len(batch) + 2, 20 + 2 * max(rows, columns)
    values = spectrum(c, count, True) * (c.random.choice([-1, 1], count) if is_hermitian else 1)
    a, is_full, largest = with_spectrum(c, batch, rows, columns, values, is_hermitian), c.chance(0.5), np.abs(values).max()
    if method == "matrixRank":
        return c.call(method, np.full(batch, np.count_nonzero(values), "int64"), a, *c.pick([[], [1e-3]]))
    if method == "pinv":
        return finish(c, method, np.linalg.pinv(exact(a), 1e-3), a.dtype, 10 * epsilons, a, 1e-3)
    if method in ("eigvalsh", "svdvals"):
        return finish(c, method, getattr(np.linalg, method)(exact(a)), a.dtype, epsilons, a)
    record, first = c.hold(method, a, *[is_full] * (not is_hermitian)), lambda x, *axes: c.hold("get", x, "X" + ",".join(["::1"] * len(batch) + list(axes)))
    if method == "qr":
        left, right = part(c, record, "q"), part(c, record, "r")
        product, unitary = c.hold("matmul", left, right), [(left, rows if is_full else count)]
    else:
        left, middle = (part(c, record, name) for name in (("eigenvectors", "eigenvalues") if is_hermitian else ("u", "s")))
        right = adjoint_of(c, left, rank) if is_hermitian else part(c, record, "vh")
        product = c.hold("matmul", c.hold("times", first(left, "::1", f":{count}:1"), first(middle, "None")), first(right, f":{count}:1"))
        unitary = [(left, rows if is_full else count), (adjoint_of(c, right, rank), columns if is_full else count)]
    parts = [c.hold("div", product, float(largest))] + [c.hold("matmul", adjoint_of(c, x, rank), x) for x, _ in unitary]
    expected = [exact(a) / largest] + [np.broadcast_to(np.eye(n), batch + (n, n)) for _, n in unitary]
    flat = [c.hold("reshape", x, ints([-1], "L")) for x in parts]
    finish(c, "concat", np.concatenate([x.ravel() for x in expected]), a.dtype, epsilons, "A", "i0", flat, scale=1)


MATRIX_NORMS = dict(FROBENIUS="fro", NUCLEAR="nuc", ONE=1, MINUS_ONE=-1, TWO=2, MINUS_TWO=-2, INFINITY=np.inf, MINUS_INFINITY=-np.inf)


@family("vectorNorm", "matrixNorm", "cov")
def norms(c, method):
    if method == "vectorNorm":
        x, order, keep = c.array(c.shape(1, 0), ALL, False), c.pick([2.0, 2.0, 1.0, 0.0, 3.0, -1.5, np.inf, -np.inf]), c.chance(0.5)
        axes = c.axes(x)
        result = np.linalg.vector_norm(exact(x), axis=axes, ord=order, keepdims=keep)
        return finish(c, method, result, solved_type(x), 16, x, ints(axes), order, keep, scale=result)
    batch, rows, columns = batch_and_sides(c)
    if method == "matrixNorm":
        x, order, keep = c.array(batch + (rows, columns), ALL, False), c.pick(list(MATRIX_NORMS)), c.chance(0.5)
        result = np.linalg.matrix_norm(exact(x), ord=MATRIX_NORMS[order], keepdims=keep)
        scale = np.maximum(result, np.linalg.matrix_norm(exact(x), keepdims=keep))
        return finish(c, method, result, solved_type(x), 4 if x.dtype == "float16" else 20 + 2 * rows, x, f"eMatrixNorm.{order}", keep, scale=scale)
    x, by_rows, ddof = c.array(c.pick([(rows + 1, columns + 1), (rows + 1,)]), ALL, False), c.chance(0.5), c.pick([0, 1])
    finish(c, method, np.cov(exact(x), rowvar=by_rows, ddof=ddof), solved_type(x), 16, x, by_rows, ddof)


SUBSCRIPTS = """ij,jk ij,jk,kl->il ii ii->i iij->ji ij-> ji bij,bjk->bik ...ij,...jk->...ik i,i i,j ij,ij->i ijk,jil->kl
    ab,cd,bc,d->a i...,i... ...ii->...i ij,kj,ik,->j aB,Ba,c iji,jk->ik bhqd,bhkd->bhqk""".split()


@family("einsum", "tensordot", "vecdot", "cross", "outer", "trace", "diagonal")
def products(c, method):
    dtypes, length = [c.pick(ALL[1:] + 8 * ["float32"]) for _ in range(c.pick([1, 1, 2]))], lambda: c.pick([0, 1, 1] + 8 * [2, 3, 5, 12])
    if method == "einsum":
        subscripts, lengths, unnamed = c.pick(SUBSCRIPTS), {}, [length() for _ in range(c.pick([0, 1, 2]))]
        axes = lambda letter: [c.pick([1, n, n]) for n in unnamed[c.pick([0, 0, 1]):]] if letter == "." else [lengths.setdefault(letter, length())]
        shapes = [sum(map(axes, letters.replace("...", ".")), []) for letters in subscripts.split("->")[0].split(",")]
        operands = [c.array(tuple(shape), dtypes, False) for shape in shapes]
        function, arguments = lambda *x: np.einsum(subscripts, *x), ["A", "s" + subscripts, operands]
    elif method in ("trace", "diagonal"):
        operands, offset = [c.array(c.shape(2), dtypes, False)], c.pick([0, 0, 1, -2, 1000])
        function, arguments = lambda x: getattr(np.linalg, method)(x, offset=offset), operands + [offset]
    elif method == "outer":
        operands = arguments = [c.array((length(),), dtypes, False) for _ in range(2)]
        function = np.linalg.outer
    elif method == "tensordot":
        shared, own = [length() for _ in range(c.pick([0, 1, 2]))], lambda: [length() for _ in range(c.pick([0, 1, 2]))]
        operands = [c.array(tuple(shape), dtypes, False) for shape in (own() + shared, shared + own())]
        axes = c.pick([len(shared), (list(range(-len(shared), 0))[::-1], list(range(len(shared)))[::-1])])
        function, arguments = lambda a, b: np.tensordot(a, b, axes), operands + ([f"i{axes}"] if axes == len(shared) else list(map(ints, axes)))
    else:
        shape, axis = [length() for _ in range(3)], c.pick([-1, -2])
        shape[axis] = 3 if method == "cross" else shape[axis]
        operands = [c.array(tuple(shape[c.pick([0, 1]):]), dtypes, False) for _ in range(2)]
        function, arguments = lambda a, b: getattr(np.linalg, method)(a, b, axis=axis), operands + [f"i{axis}"]
    result = np.asarray(function(*[x.data for x in operands]))
    if result.dtype.kind not in "fc":
        return c.call(method, result, *arguments)
    sizes = [np.abs(exact(x)) for x in operands]
    scale = 2 * math.prod(x.max(initial=0) for x in sizes) if method == "cross" else function(*sizes)
    finish(c, method, function(*map(exact, operands)), result.dtype, 16, *arguments, scale=scale)
