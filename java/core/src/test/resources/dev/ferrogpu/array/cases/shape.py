from .case import *


@family()
def joining(c):
    first = c.expression(ALL, 1)
    axis = c.axis(first)
    shape = lambda: tuple(c.pick([0, 1, 5]) if at == axis % len(first.shape) else n for at, n in enumerate(first.shape))
    parts = [first, c.array(shape(), [first.dtype]), c.array(shape(), [first.dtype, "float64"])]
    c.call("concat", np.concatenate([part.data for part in parts], axis), "A", f"i{axis}", parts)
