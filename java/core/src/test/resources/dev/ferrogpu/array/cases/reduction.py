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


@family("variance", "sampleVariance", "std", "correctedVariance", "correctedStd")
def variance(c, name):
    x, keeps = c.array(c.shape(1, 0), ALL, False), c.chance(0.3)
    axes, correction = c.axes(x), dict(variance=0, std=0, sampleVariance=1).get(name, c.pick([0.5, 2.0, -1.0]))
    result = (np.std if name.lower().endswith("std") else np.var)(wide(x.data), axes, ddof=correction, keepdims=keeps)
    given = [correction] * name.startswith("corrected")
    c.call(name, result.astype(np.var(x.data).dtype), c.hold("keepDims", x) if keeps else x, *given, ints(axes))
    c.epsilons, c.scale = 16, c.last.data + 1e-3


@family("product", "cumprod")
def product(c, name):
    dtype, shape = np.dtype(c.pick(ALL)), c.shape()
    x = c.load(np.array([1, 1, 1, 1j if dtype.kind == "c" else 3 if dtype.kind in "iu" else -1], dtype)[c.random.integers(4, size=shape)])
    if name == "product":
        axes = c.axes(x)
        return c.call(name, np.prod(x.data, axes or None), x, ints(axes))
    if not shape or c.chance(0.2):
        return c.call(name, np.cumprod(x.data), x)
    axis, initial = c.axis(x), c.chance(0.3)
    c.call(name, np.cumulative_prod(x.data, axis=axis, include_initial=initial), x, f"i{axis}", initial)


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


@family("keepDims", "countNonzero", "includeInitial", "diff")
def statistics(c, name):
    x = c.expression(["bool", "int8", "uint16", "int32"] if name in ("keepDims", "includeInitial") else ALL, 1, empty=0.05 * (name != "keepDims"))
    axis, axes = c.axis(x), c.axes(x) if c.chance(0.7) else ()
    if name == "keepDims":
        method = c.pick("sum product min max argmin argmax any all countNonzero median".split())
        axes = axes[:1] if method.startswith("arg") else axes
        function = getattr(np, dict(product="prod", countNonzero="count_nonzero").get(method, method))
        c.call(method, function(x.data, axes[0] if len(axes) == 1 else axes or None, keepdims=True), c.hold(name, x), ints(axes))
    elif name == "countNonzero":
        c.call(name, np.asarray(np.count_nonzero(x.data, axes or None), "int64"), x, ints(axes))
    elif name == "includeInitial":
        c.call("cumsum", np.cumulative_sum(x.data, axis=axis, include_initial=True), x, f"i{axis}", True)
    else:
        order = c.pick([0, 1, 1, 2, 5])
        c.call(name, np.diff(x.data, order, axis), x, f"i{order}", f"i{axis}")
