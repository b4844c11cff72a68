from .case import *


@family()
def sorting(c):
    x = c.expression(REALS, 1)
    axis = c.axis(x)
    c.call("sort", np.sort(sortable(x.data), axis).astype(x.dtype), x, f"i{axis}")


@family()
def argsort(c):
    x = c.expression(REALS, 1)
    axis = c.axis(x)
    c.call("argsort", np.argsort(x.data, axis, kind="stable"), x, f"i{axis}")


@family()
def ordering(c):
    x, name = c.expression(REALS), c.pick(["unique", "searchSorted", "searchSortedRight", "quantiles"])
    if name == "unique":
        c.call(name, np.unique(sortable(x.data)).astype(x.dtype), x)
    elif name == "quantiles":
        x, levels = c.array(c.shape(1, 0), ["float32", "float64", "int32"], False), [0.0, 0.5, c.random.random(), 1.0]
        axis = c.axis(x)
        c.call(name, np.stack([np.quantile(x.data, level, axis) for level in levels]), x, f"i{axis}", ints(levels, "D"))
        c.epsilons, c.scale = 16 + x.shape[axis], 20
    else:
        table = c.load(np.sort(sortable(c.numbers((c.pick([0, 1, 100]),), x.dtype, True))).astype(x.dtype))
        c.call(name, np.searchsorted(table.data, x.data, "left" if name == "searchSorted" else "right"), table, x)
