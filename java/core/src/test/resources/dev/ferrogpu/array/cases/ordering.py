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


@family("sortDescending", "argsortDescending", "quantiles", "median", "searchSorted", "searchSortedRight", "sorter")
def ordering(c, name):
    x = c.expression(REALS, int(name.endswith("Descending")))
    if name == "sortDescending":
        axis = c.axis(x)
        c.call(name, np.flip(np.sort(sortable(x.data), axis), axis).astype(x.dtype), x, f"i{axis}")
    elif name == "argsortDescending":
        axis, ranks = c.axis(x), np.unique(sortable(x.data), return_inverse=True)[1].reshape(x.shape)
        c.call(name, np.argsort(-ranks, axis, kind="stable"), x, f"i{axis}")
    elif name == "quantiles":
        x, levels = c.array(c.shape(1, 0), ["float32", "float64", "int32"], False), [0.0, 0.5, c.random.random(), 1.0]
        axis = c.axis(x)
        c.call(name, np.stack([np.quantile(x.data, level, axis) for level in levels]), x, f"i{axis}", ints(levels, "D"))
        c.epsilons, c.scale = 16 + x.shape[axis], 20
    elif name == "median":
        x = c.array(c.shape(1, 0), ["float32", "float64", "int16"])
        axes = c.axes(x) if c.chance(0.7) else ()
        c.call(name, np.median(x.data, axes or None), x, ints(axes))
    else:
        side = c.pick(["left", "right"]) if name == "sorter" else "left" if name == "searchSorted" else "right"
        table = c.numbers((c.pick([0, 1, 100]),), x.dtype, True)
        order = np.argsort(sortable(table), kind="stable")
        operands = [c.load(table), x, c.load(order)] if name == "sorter" else [c.load(table[order]), x]
        c.call("searchSorted" + "Right" * (side == "right"), np.searchsorted(table[order], x.data, side), *operands)


@family("unique", "uniqueValues", "uniqueInverse", "uniqueCounts", "uniqueAll")
def distinct(c, name):
    x = c.expression(REALS) if name == "unique" or c.chance(0.8) else c.array(c.shape(), ["complex64", "complex128"])
    if name == "unique":
        return c.call(name, np.unique(sortable(x.data)).astype(x.dtype), x)
    values, indices, inverse, counts = np.unique_all(sortable(x.data))
    fields = dict(values=values.astype(x.dtype), indices=indices, inverse=inverse.reshape(x.shape), counts=counts)
    if name == "uniqueValues":
        return c.call(name, fields["values"], x)
    field = c.pick(dict(uniqueInverse=["inverse"], uniqueCounts=["counts", "counts", "values"], uniqueAll=["indices", "indices", *fields])[name])
    c.call(field, fields[field], c.hold(name, x))
