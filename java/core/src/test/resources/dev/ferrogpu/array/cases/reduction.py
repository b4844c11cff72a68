from .case import *


@family()
def sums(c):
    x, name = c.expression(ALL), c.pick(["sum", "sum", "mean"])
    axes = c.axes(x) if c.chance(0.7) else ()
    result = getattr(np, name)(x.data, axes or None)
    if result.dtype.kind in "fc":
        if np.any(np.isfinite(x.data) & (np.abs(x.data) > 1e30)):
            raise ValueError
        terms = x.data.astype(available(result.dtype))
        parts = [getattr(np, name)(wide(part), axes or None) for part in (terms.real, terms.imag)]
        exact = np.array(parts[0], np.clongdouble if result.dtype.kind == "c" else np.longdouble)
        if result.dtype.kind == "c":
            exact.imag = parts[1]
        result, c.epsilons, c.scale = exact.astype(result.dtype), 2, np.abs(exact) + getattr(np, name)(np.abs(wide(x.data)), axes or None) * 1e-2
    c.call(name, result, x, ints(axes))


@family()
def variance(c):
    x, (name, correction) = c.array(c.shape(1, 0), ALL, False), c.pick([("variance", 0), ("sampleVariance", 1)])
    axes = c.axes(x)
    c.call(name, np.var(wide(x.data), axes, ddof=correction).astype(np.var(x.data).dtype), x, ints(axes))
    c.epsilons, c.scale = 16, c.last.data + 1e-3


@family()
def product(c):
    dtype, shape = np.dtype(c.pick(ALL)), c.shape()
    x = c.load(np.array([1, 1, 1, 1j if dtype.kind == "c" else 3 if dtype.kind in "iu" else -1], dtype)[c.random.integers(4, size=shape)])
    axes = c.axes(x)
    c.call("product", np.prod(x.data, axes or None), x, ints(axes))


@family()
def extremes(c):
    x, name = c.expression(REALS, empty=0), c.pick(["min", "max", "any", "all"])
    axes = c.axes(x) if c.chance(0.7) else ()
    c.call(name, getattr(np, name)(x.data, axes or None), x, ints(axes))


@family()
def positions(c):
    x, name = c.expression(REALS, 1, empty=0), c.pick(["argmin", "argmax"])
    axes = [c.axis(x)] if c.chance(0.7) else []
    c.call(name, getattr(np, name)(x.data, *axes), x, ints(axes))


@family()
def cumsum(c):
    x = c.expression([dtype for dtype in ALL if dtype != "float16"], 1)
    axis = c.axis(x)
    result = np.cumsum(x.data, axis)
    if result.dtype.kind in "fc":
        if np.any(np.isfinite(x.data) & (np.abs(x.data) > 1e30)):
            raise ValueError
        result, c.epsilons = np.cumsum(wide(x.data), axis).astype(result.dtype), 4 + math.sqrt(x.shape[axis])
        c.scale = np.cumsum(np.abs(wide(x.data)), axis)
    c.call("cumsum", result, x, f"i{axis}")
