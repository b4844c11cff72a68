from .case import *


@family()
def bincount(c):
    size, least = math.prod(c.shape()), c.pick([0, 0, 7, 300])
    keys = c.load(c.random.integers(c.pick([2, 100, 9000]), size=size).astype(c.pick(["int32", "int64", "uint16"])))
    if c.chance(0.5):
        c.call("bincount", np.bincount(keys.data, minlength=least), keys, f"i{least}")
    else:
        weights = c.load(c.random.integers(-9, 9, size).astype("float32"))
        c.call("bincount", np.bincount(keys.data, weights.data, least).astype("float64"), keys, weights, f"i{least}")


@family()
def histogram(c):
    ranged, bins = c.chance(0.5), c.pick([1, 10, 256, 5000])
    x = c.array(c.shape(), ["float32", "float64", "int32", "uint8"], ranged)
    counts, edges = np.histogram(x.data, bins, (-2.0, 3.0) if ranged else None)
    # NumPy works out the edges of float32 in float32, and ours are rounded from the widest float.
    low, high, widest = float(edges[0]), float(edges[-1]), available("float64").type
    edges = np.append(np.arange(bins, dtype=widest) * widest((high - low) / bins) + widest(low), widest(high)).astype(available(edges.dtype))
    both = c.hold("histogram", x, f"i{bins}", *([-2.0, 3.0] if ranged else []))
    c.call("counts", np.histogram(x.data[np.isfinite(x.data)].astype(edges.dtype), edges)[0], both)


@family("equal", "edges")
def weighted_histogram(c, bins):
    x = c.array(c.shape(), ["float32", "float64", "int32", "uint8"])
    weights = c.load(c.random.integers(-9, 9, x.shape).astype("float32"))
    edges = np.linspace(-2, 6, 17) if bins == "equal" else np.sort(c.random.integers(-8, 9, c.pick([2, 9])) / 2)
    both = c.hold("histogram", x, *(["i16", -2.0, 6.0] if bins == "equal" else [c.load(edges)]), weights)
    finite = np.isfinite(x.data)
    c.call("counts", np.histogram(x.data[finite], edges, weights=weights.data[finite].astype("float64"))[0], both)


@family("sum", "mean", "min", "max")
def by_key(c, name):
    x = c.array(c.shape(1), REALS if name in ("min", "max") else ALL, name in ("min", "max"))
    shape, kinds = x.shape[: c.pick([1, 1, 9])], c.pick([1, 5, 300, 9000])
    keys = c.random.integers(-kinds // 2, kinds // 2 + 1, shape) * c.pick([1, 1, 1000003])
    keys = c.load(keys.astype(c.pick(["int8", "int32", "int64", "int64", "uint64", "float32"])))
    distinct, slots = np.unique(keys.data.ravel(), return_inverse=True)
    both, entries = c.hold(name + "ByKey", x, keys), x.data.reshape((slots.size,) + x.shape[len(shape):])
    if c.chance(0.15):
        c.call("keys", distinct, both)
        return
    reduce = getattr(np, name)
    dtype = reduce(np.ones(1, x.dtype)).dtype
    exact = wide(entries) if dtype.kind in "fc" else entries
    groups = np.split(exact[np.argsort(slots, kind="stable")], np.cumsum(np.bincount(slots)))[:-1]
    result = np.array([reduce(group, 0) for group in groups], dtype).reshape(distinct.shape + entries.shape[1:])
    c.call("values", result, both)
    if name in ("sum", "mean"):
        c.epsilons, c.scale = 16, np.array([reduce(np.abs(wide(group)), 0) for group in groups]).reshape(result.shape)
