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
