from scipy import ndimage, signal as scipy_signal

from .case import *

# For each edge, NumPy's name, that of ndimage's filters, and that of its interpolation.
EDGES = dict(
    CONSTANT=("constant", "constant", "grid-constant"), NEAREST=("edge", "nearest", "nearest"),
    SYMMETRIC=("symmetric", "reflect", "reflect"), MIRROR=("reflect", "mirror", "mirror"), WRAP=("wrap", "wrap", "grid-wrap"))
NUMBERS = ["uint8", "int16", "int32", "float16", "float32", "float32", "float32", "float64", "complex64"]


def edge(c, column, name=None):
    """The last arguments of a call, the oracle's mode, and the fill."""
    name = name or c.pick(list(EDGES))
    fill = c.pick([0, 3]) if name == "CONSTANT" else 0
    return [f"eEdge.{name}"] + [fill] * (fill != 0), EDGES[name][column], fill


def double(x):
    return x.astype(np.result_type(x, "float64"))


def filtered_type(dtype):
    return available(dtype if dtype.kind in "fc" else np.result_type(dtype, "float32"))


def sizes_for(c, x, choices):
    """One for each axis, of which at most three are over 1."""
    axes = c.axes(x, 3) if x.shape else ()
    return [c.pick(choices) if axis in axes else 1 for axis in range(len(x.shape))]


def by_padding(x, weights, before, mode, fill):
    """A correlation from NumPy's padding, since ndimage's own edges go wrong where weights are far longer than an axis."""
    widths = [(first, taps - 1 - first) for first, taps in zip(before, weights.shape)]
    padded = np.pad(double(x), widths, mode, **({"constant_values": fill} if fill else {}))
    return scipy_signal.correlate(padded, double(weights), "valid")


@family(*EDGES)
def pad(c, name):
    x, (words, mode, fill) = c.expression(ALL, empty=0.05 * (name == "CONSTANT")), edge(c, 0, name)
    far = c.random.integers(len(x.shape) + 2)
    widths = [[c.pick([0, 1, 2, 5] + (axis == far) * [n - 1, n, n + 1, 3 * n + 2]) for _ in "ab"] for axis, n in enumerate(x.shape)]
    is_even = c.chance(0.2)
    widths = [[2, 2]] * len(widths) if is_even else widths
    padded = np.pad(x.data, widths, mode, **({"constant_values": fill} if fill else {})) if widths else x.data
    c.call("pad", padded, x, "i2" if is_even else ints(sum(widths, []), "L"), *words)


@family("slidingWindows", "hann", "hamming", "blackman", "bartlett", "kaiser", "spectrogram")
def windows(c, name):
    if name == "slidingWindows":
        x = c.expression(ALL, 1, empty=0)
        for _ in range(c.pick([1, 2])):
            axis, step = c.axis(x), c.pick([1, 1, 2, 7])
            size = min(x.shape[axis], c.pick([1, 2, 3, 8]))
            every = (slice(None),) * (axis % len(x.shape)) + (slice(None, None, step),)
            x = c.call(name, np.lib.stride_tricks.sliding_window_view(x.data, size, axis)[every], x, size, step, f"i{axis}")
        c.view(x)
    elif name == "spectrogram":
        size, dtype = 1 << int(c.random.integers(1, 15)), available(c.pick(["float32", "float32", "float64"]))
        x, step = c.array((size + c.pick([0, 5, c.size]),), [dtype], False), max(1, size // 4)
        frames = c.call("slidingWindows", np.lib.stride_tricks.sliding_window_view(x.data, size)[::step], x, size, step)
        taper = c.call("hann", scipy_signal.windows.hann(size, False), "A", f"t{dtype}", size, True)
        tapered = c.call("times", frames.data * taper.data, frames, taper)
        result = c.call("rfft", np.fft.rfft(tapered.data).astype(np.result_type(dtype, "complex64")), tapered, "I")
        c.epsilons, c.scale = 64, np.sqrt(np.mean(np.abs(result.data) ** 2)) + np.abs(result.data)
    else:
        length, periodic, dtype = c.pick([0, 1, 2, 7, 64, 1001]), c.chance(0.5), available(c.pick(FLOATS))
        beta = [c.pick([0.0, 0.5, 8.6, 14.0, 200.0])] * (name == "kaiser")
        window = getattr(scipy_signal.windows, name)(length, *beta, sym=not periodic)
        c.call(name, window.astype(dtype), "A", f"t{dtype}", length, *beta, periodic)
        c.epsilons, c.scale = 8 + 4 * sum(beta), 1


@family("edges", "along", "extents", "long")
def convolution(c, kind):
    name, x = c.pick(["convolve", "correlate"]), c.array(c.shape(1, 0), NUMBERS, False)
    rank, axis = len(x.shape), c.axis(x)
    shape = sizes_for(c, x, [2, 3, 3, 4, 5, 9])
    if kind in ("along", "long"):
        shape = [c.pick([1, 2, 7, 40, 250]) if other == axis % rank else 1 for other in range(rank)]
    if kind == "long":
        shape[c.axis(x)] = c.pick([37, 1100])
        if math.prod(n + k for n, k in zip(x.shape, shape)) > 100 * c.size:
            raise ValueError
    given = [max(shape)] if kind == "along" else shape[next((at for at, n in enumerate(shape) if n > 1), rank - 1) :]
    weights = c.array(tuple(given), [x.dtype] if c.chance(0.5) else NUMBERS, False)
    dtype, whole = available(np.result_type(x.data, weights.data)), weights.data.reshape(shape)
    if kind == "extents":
        extent = c.pick(["full", "same"] + ["valid"] * all(k <= n for k, n in zip(shape, x.shape)))
        words, result = [f"eExtent.{extent.upper()}"], getattr(scipy_signal, name)(double(x.data), double(whole), extent)
    elif all(k <= n for k, n in zip(shape, x.shape)) and kind != "long":
        words, mode, fill = edge(c, 1)
        result = getattr(ndimage, name)(double(x.data), double(whole), mode=mode, cval=fill)
    else:
        (words, mode, fill), flips = edge(c, 0), name == "convolve"
        result = by_padding(x.data, np.flip(whole).conj() if flips else whole, [(k - flips) // 2 for k in shape], mode, fill)
    result = result.astype(dtype) if dtype.kind in "fc" else np.rint(result).astype("int64").astype(dtype)
    c.call(name, result, x, weights, *[f"i{axis}"] * (kind == "along"), *words)
    c.epsilons, c.scale = 4, (3 + np.abs(double(x.data)).max()) * np.abs(double(whole)).sum()


@family("gaussianFilter", "uniformFilter", "sobel", "medianFilter", "maximumFilter", "minimumFilter")
def filters(c, name):
    is_linear = name in ("gaussianFilter", "uniformFilter", "sobel")
    x, (words, mode, fill) = c.array(c.shape(1), NUMBERS if is_linear else REALS, False), edge(c, 1)
    is_even, dtype, values = c.chance(0.3) and len(x.shape) < 4, filtered_type(x.dtype), double(x.data)
    if name == "sobel":
        axis = c.axis(x)
        argument, words, result = f"i{axis}", words[:1], ndimage.sobel(values, axis, mode=mode)
    elif name == "gaussianFilter":
        sigmas = [1.5] * len(x.shape) if is_even else [c.pick([0.0, 0.1, 0.5, 2.0, 7.3, 30.0, 130.0]) for _ in x.shape]
        argument, result = 1.5 if is_even else ints(sigmas, "D"), ndimage.gaussian_filter(values, sigmas, mode=mode, cval=fill)
    else:
        sizes = [3] * len(x.shape) if is_even else sizes_for(c, x, [2, 3, 4, 5, 8, 11])
        argument = 3 if is_even else ints(sizes, "L")
        if name == "uniformFilter":
            result = ndimage.uniform_filter(values, sizes, mode=mode, cval=fill)
        elif x.data.size and any(k > 2 * n for k, n in zip(sizes, x.shape)):
            raise ValueError
        else:
            dtype, result = x.dtype, getattr(ndimage, name.replace("F", "_f"))(values, sizes, mode=mode, cval=fill)
    c.call(name, result.astype(dtype), x, argument, *words)
    if is_linear:
        c.epsilons, c.scale = 16, (3 + np.abs(values).max(initial=0)) * (4 ** len(x.shape) if name == "sobel" else 1)


@family("resize", "sample", "interp")
def resampling(c, name):
    x, order = c.array(c.shape(1, 0), NUMBERS, False), c.pick([0, 1, 1])
    dtype, blending = filtered_type(x.dtype) if order else x.dtype, f"eInterpolation.{['NEAREST', 'LINEAR'][order]}"
    values, rank = double(x.data), len(x.shape)
    if name == "resize":
        shape = [c.pick([n, 1, max(1, n // 3), n + 1, 2 * n]) for n in x.shape]
        # A place halfway between two elements comes out exactly here, and may not in zoom.
        places = np.meshgrid(*[np.arange(m) * (n - 1) / max(m - 1, 1) for n, m in zip(x.shape, shape)], indexing="ij")
        zoomed = lambda: ndimage.zoom(values, np.divide(shape, x.shape), order=1, mode="nearest")
        result = zoomed() if order else ndimage.map_coordinates(values, places, order=0, mode="nearest")
        c.call(name, result.astype(dtype), x, ints(shape, "L"), blending)
        c.epsilons, c.scale = (8 + max(x.shape) * (dtype.name in ("float64", "complex128"))) * order, np.abs(values).max()
    elif name == "sample":
        count, (words, mode, fill) = int(c.random.integers(1, min(rank, 3) + 1)), edge(c, 2)
        shape, lengths = c.pick([(), (9,), (5, 12)]), np.array(x.shape[:count])
        # These are exact in any float, and never halfway between two elements.
        places = (np.floor(c.random.uniform(-2, 3, shape + (count,)) * lengths * 4) / 4 + 0.125).T
        places = c.load(np.ascontiguousarray(places).astype(c.pick(["float32", "float64"])))
        planes = np.moveaxis(values.reshape(x.shape[:count] + (-1,)), -1, 0)
        samples = [ndimage.map_coordinates(it, places.data.reshape(count, -1), order=order, mode=mode, cval=fill) for it in planes]
        c.call(name, np.transpose(samples).reshape(places.shape[1:] + x.shape[count:]).astype(dtype), x, places, blending, *words)
        c.epsilons, c.scale = 8 * order, 3 + np.abs(values).max()
    else:
        x, count = c.array(c.shape(), ["int16", "float32", "float64"]), c.pick([1, 2, 50])
        xs, ys = c.load(np.sort(c.numbers((count,), "float32", False))), c.array((count,), NUMBERS, False)
        result = np.interp(x.data, xs.data, double(ys.data)) + np.where(x.data != x.data, np.nan, 0)
        c.call(name, result.astype(available(np.result_type(x.data, xs.data, ys.data))), x, xs, ys)
        c.epsilons, c.scale = 8, np.abs(double(ys.data)).max()
