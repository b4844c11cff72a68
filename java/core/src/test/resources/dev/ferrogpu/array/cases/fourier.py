from .case import *


@family()
def fft(c):
    name = c.pick(["fft", "ifft", "rfft", "irfft"])
    shape = tuple(1 << round(math.log2(n)) if c.chance(0.6) else n for n in c.shape(1, 0))
    x = c.array(shape, ["float32", "float64", "int16"] + (name != "rfft") * ["complex64", "complex64", "complex128"], False)
    axes = c.axes(x, c.pick([1, 1, 4]))
    length = [max(1, 2 * (x.shape[axes[-1]] - 1) + c.pick([0, 0, 1, 4, -3]))] if name == "irfft" else []
    transform = lambda values: getattr(np.fft, name + "n")(values, [x.shape[axis] for axis in axes[:-1]] + (length or [x.shape[axes[-1]]]), axes)
    result = transform(x.data.astype(np.result_type(x.data, "float64"))).astype(transform(x.data).dtype)
    c.call(name, result, x, *[f"i{n}" for n in length], ints(axes))
    c.epsilons, c.scale = 64, np.sqrt(np.mean(np.abs(result) ** 2)) + np.abs(result) + 1e-2 * np.abs(x.data).max() / x.data.size


@family("fftn", "ifftn", "rfftn", "irfftn", "fft", "ifft", "rfft", "irfft", "hfft", "ihfft")
def scaled_fft(c, name):
    x = c.array(c.shape(1, 0), ["float32", "float64"] + (name not in ("rfft", "rfftn", "ihfft")) * ["complex64", "complex128"], False)
    axes, norm = c.axes(x, 4 if name.endswith("n") else 1), c.pick(["backward", "ortho", "forward"])
    lengths = [max(1, x.shape[axis] + c.pick([0, 1, -2])) for axis in axes] if c.chance(0.7) else None
    if name.endswith("n"):
        numpys, ours = (lengths, axes), (ints(lengths or [], "L"), ints(axes))
    else:
        numpys, ours = (lengths and lengths[0], axes[0]), (lengths[0] if lengths else -1, f"i{axes[0]}")
    transform = lambda values: getattr(np.fft, name)(values, *numpys, norm)
    result = transform(x.data.astype(np.result_type(x.data, "float64"))).astype(transform(x.data).dtype)
    c.call(name, result, x, *ours, f"eFftNorm.{norm.upper()}")
    c.epsilons, c.scale = 64, np.sqrt(np.mean(np.abs(result) ** 2)) + np.abs(result) + 1e-2 * np.abs(x.data).max() / x.data.size


@family("fftFreq", "rfftFreq", "fftShift", "ifftShift")
def frequencies(c, name):
    function = getattr(np.fft, name.lower())
    if name.endswith("Freq"):
        dtype, arguments = available(c.pick(FLOATS)), [c.pick([1, 2, 7, 1000]), 0.3][:c.pick([1, 2])]
        c.call(name, function(*arguments).astype(dtype), "A", f"t{dtype}", *arguments)
        c.epsilons = 2
    else:
        x = c.expression(ALL, 1)
        axes = c.axes(x) if c.chance(0.7) else ()
        c.call(name, function(x.data, axes or None), x, ints(axes))
