from .case import *


@family()
def filtering(c):
    x = c.expression(ALL, 1)
    if c.chance(0.2):
        c.call("flatNonzero", np.flatnonzero(x.data), x)
        return
    own = x.dtype.kind == "f" and c.chance(0.5)
    mask = c.call("greater", x.data > 0.5, x, 0.5) if own else c.array(x.shape[: c.pick([1, 9, 9])], ["bool"])
    c.call("filter", x.data[mask.data], x, mask)


@family()
def take(c):
    x = c.expression(ALL, 1, empty=0)
    axis = c.axis(x)
    indices = c.indices(x.shape[axis], c.pick([(), (0,), (3, 2), (x.shape[axis] + 1,)]))
    c.call("take", np.take(x.data, indices.data, axis), x, indices, f"i{axis}")


@family()
def scatter(c):
    x = c.array(c.shape(1, 0), ALL, False)
    adding, length = c.chance(0.6), x.shape[0]
    count = min(c.size // math.prod(x.shape[1:]) + 1, 50 * length)
    indices = c.indices(length, (count,)) if adding else c.load(c.random.permutation(length)[: length // 2 + 1] - c.pick([0, length]))
    # Whole numbers, whose sum doesn't depend on their order.
    x = c.call("round", EXACT_UNARY["round"](x.data), x) if x.dtype.kind in "fc" else x
    values = c.load(c.random.integers(0, 4, indices.shape + x.shape[1:]).astype(x.dtype))
    result = x.data.copy()
    np.add.at(result, indices.data, values.data) if adding else result.__setitem__(indices.data, values.data)
    c.call("scatterAdd" if adding else "scatter", result, x, indices, values)


@family()
def assign(c):
    x = c.array(c.shape(1), ALL)
    x, backwards = c.call("copy", x.data.copy(), x), [slice(None, None, -1)] + [slice(None, None, c.pick([1, -1])) for _ in x.shape[1:]]
    before = c.call("conj", EXACT_UNARY["conj"](x.data), x)
    target, source = c.get(x, [slice(1, None, 1)]), c.get(c.get(x, backwards), [slice(1, None, 1)])
    target.data[...] = source.data
    c.call("assign", target.data, target, source)
    c.call("stack", np.stack([before.data, x.data]), "A", "i0", [before, x])
