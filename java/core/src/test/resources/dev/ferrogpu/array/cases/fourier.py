from .case import *


@family()
def fft(c):
    name = c.pick(["fft", "ifft", "rfft", "irfft"])
    shape = tuple(1 << round(math.log2(n)) if c.chance(0.6) else n for n in c.shape(1, 0))
    x = c.array(shape, ["float32", "float64", "int16"] + (name != "rfft") * ["complex64", "complex64", "complex128"], False)
    axes = c.axes(x, c.pick([1, 1, 3]))
    length = [max(1, 2 * (x.shape[axes[-1]] - 1) + c.pick([0, 0, 1, 4, -3]))] if name == "irfft" else []
    transform = lambda values: getattr(np.fft, name + "n")(values, [x.shape[axis] for axis in axes[:-1]] + (length or [x.shape[axes[-1]]]), axes)
    result = transform(x.data.astype(np.result_type(x.data, "float64"))).astype(transform(x.data).dtype)
    c.call(name, result, x, *[f"i{n}" for n in length], ints(axes))
    c.epsilons, c.scale = 64, np.sqrt(np.mean(np.abs(result) ** 2)) + np.abs(result) + 1e-2 * np.abs(x.data).max() / x.data.size
