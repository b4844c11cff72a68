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


def entries(c, x, kinds):
    """Random entries between square brackets, for NumPy and as a word. `kinds` are those of the arrays among them."""
    count, rank = c.pick([1, 4, 4, 30]), len(x.shape)
    chosen = dict(zip(c.random.permutation(rank).tolist(), kinds))
    index, words, axis = [], [], 0
    while axis < rank:
        n, kind, taken = x.shape[axis], chosen.get(axis), 1
        if kind == "mask":
            taken = c.pick([1, 2]) if axis + 1 < rank and axis + 1 not in chosen else 1
            shape = x.shape[axis : axis + taken]
            # Beside indices, a mask must select as many as they do, or one.
            entry = c.array(shape, ["bool"]) if len(kinds) == 1 else c.load((np.arange(math.prod(shape)) == n // 2).reshape(shape))
        elif kind:
            entry = c.indices(n, c.pick([(count,), (count,), (2, 1), ()]))
        else:
            entry = int(c.random.integers(-n, n)) if c.chance(0.25) else c.pick([slice(None, None, 1), slice(None, None, -2), slice(1, None, 1)])
        index.append(data(entry))
        words.append(word(entry) if kind else index_word(entry))
        if c.chance(0.1):
            index.append(None)
            words.append("None")
        axis += taken
    return tuple(index), "X" + ",".join(words)


KINDS = ["indices", "indices indices", "mask", "mask indices"]


@family(*KINDS)
def mixed_get(c, kinds):
    x = c.expression(ALL, len(kinds.split()), empty=0)
    index, words = entries(c, x, kinds.split())
    c.call("get", x.data[index], x, words)


@family(*KINDS)
def mixed_set(c, kinds):
    x = c.array(c.shape(len(kinds.split()), 0), ["int8", "int32", "float32", "float32", "complex64"], False)
    x = c.call("round", EXACT_UNARY["round"](x.data), x)
    x = c.transposed(x, c.random.permutation(len(x.shape))) if c.chance(0.3) else x
    index, words = entries(c, x, kinds.split())
    places, result, adding = np.arange(x.data.size).reshape(x.shape)[index], x.data.copy(), c.chance(0.3)
    if c.chance(0.3):
        c.call("get", x.data[index], x, words)
    # Of the values for a repeated index any may stay, so those are equal.
    values = places % 7 if c.chance(0.6) else np.full([1] * c.pick([0, places.ndim]), 3)
    values = c.load(np.asarray(values, x.dtype)) if c.chance(0.8) else 2
    np.add.at(result, index, data(values)) if adding else result.__setitem__(index, data(values))
    c.call("scatterAdd" if adding else "set", result, x, words, values)


@family("takeAlongAxis", "nonzero", "increaseBy")
def other_indexing(c, name):
    x = c.expression(ALL, 1, empty=0)
    axis = c.axis(x)
    if name == "nonzero":
        c.call("get", np.nonzero(x.data)[axis], c.hold(name, x), f"i{axis % len(x.shape)}")
    elif name == "increaseBy":
        x, other = c.call("copy", x.data.copy(), x), c.partner(x, [x.dtype])
        x.data += data(other)
        c.call(name, x.data, x, other)
    else:
        shape = [1 if c.chance(0.2) else n for n in x.shape]
        shape[axis] = c.pick([0, 1, 3, x.shape[axis]])
        indices = c.indices(x.shape[axis], shape)
        c.call(name, np.take_along_axis(x.data, indices.data, axis), x, indices, f"i{axis}")


@family("topK", "bottomK")
def best(c, name):
    x = c.expression(REALS, 1) if c.chance(0.4) else c.array(c.pick([(), (3,)]) + (int(c.random.integers(4100, 4100 + 4 * c.size)),), REALS)
    axis = c.axis(x) if c.chance(0.3) else int(np.argmax(x.shape))
    n = x.shape[axis]
    k = min(n, c.pick([0, 1, 1, 3, 10, 10, 100, n]))
    order = np.argsort(x.data, axis, kind="stable")
    if name == "topK":
        order = np.flip(n - 1 - np.argsort(np.flip(x.data, axis), axis, kind="stable"), axis)
    indices, both = order.take(range(k), axis), c.hold(name, x, f"i{k}", f"i{axis}")
    c.call("indices", indices, both) if c.chance(0.7) else c.call("values", np.take_along_axis(x.data, indices, axis), both)
