from .case import *


@family()
def joining(c):
    first = c.expression(ALL, 1)
    axis = c.axis(first)
    shape = lambda: tuple(c.pick([0, 1, 5]) if at == axis % len(first.shape) else n for at, n in enumerate(first.shape))
    parts = [first, c.array(shape(), [first.dtype]), c.array(shape(), [first.dtype, "float64"])]
    c.call("concat", np.concatenate([part.data for part in parts], axis), "A", f"i{axis}", parts)


@family("flip", "squeeze", "moveAxis", "matrixTranspose", "unstack", "broadcastArrays", "roll", "rollAxes", "tile", "repeat", "repeatEach")
def rearranging(c, name):
    x = c.expression(ALL, 2 if name == "matrixTranspose" else 1)
    axis, axes, one = c.axis(x), c.axes(x) if c.chance(0.7) else (), [c.axis(x)] * c.chance(0.7)
    if name == "flip":
        c.call(name, np.flip(x.data, axes or None), x, ints(axes))
    elif name == "squeeze":
        x = c.get(x, [c.pick([slice(None, 1, 1), slice(None, None, 1)]) for _ in x.shape])
        c.call(name, np.squeeze(x.data, axes or None), x, ints(axes))
    elif name == "moveAxis":
        places = [int(place) for place in c.random.permutation(len(x.shape))[:len(axes)] - len(x.shape)]
        c.call(name, np.moveaxis(x.data, axes, places), x, ints(axes), ints(places))
    elif name == "matrixTranspose":
        c.call(name, x.data.mT, x)
    elif name == "unstack":
        at = int(c.random.integers(x.shape[axis]))
        c.call("get", x.data.take(at, axis), c.hold(name, x, f"i{axis}"), f"i{at}")
    elif name == "broadcastArrays":
        both = [c.array((3, 1) + (1,) * len(x.shape), ALL), x]
        at = c.pick([0, 1])
        c.call("get", np.broadcast_arrays(*map(data, both))[at], c.hold(name, "A", both), f"i{at}")
    elif name == "roll":
        shift = c.pick([0, 1, -3, 1000])
        c.call(name, np.roll(x.data, shift, *one), x, shift, *[f"i{it}" for it in one])
    elif name == "rollAxes":
        shifts = [c.pick([1, -3, 1000]) for _ in (axis, *axes)]
        c.call("roll", np.roll(x.data, shifts, (axis, *axes)), x, ints(shifts, "L"), ints((axis, *axes)))
    elif name == "tile":
        counts = [c.pick([1, 1, 2, 3, c.pick([0, 1, 1])]) for _ in range(c.pick([1, 2, 3]))]
        c.call(name, np.tile(x.data, counts), x, ints(counts, "L"))
    else:
        length = c.pick([1] + 4 * [x.shape[one[0]] if one else x.data.size])
        counts = c.pick([0, 1, 2, 5]) if name == "repeat" else c.load(c.random.integers(4, size=length).astype(c.pick(INTEGERS[:7])))
        c.call("repeat", np.repeat(x.data, data(counts), *one), x, counts, *[f"i{it}" for it in one])
