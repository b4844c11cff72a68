from .case import *


@family("eye", "tril", "triu", "meshgrid", "meshgridIj", "ones", "empty", "zerosLike", "onesLike", "fullLike", "linspace")
def creation(c, name):
    dtype, diagonal = available(c.pick(ALL)), c.pick([0, 0, 1, -2, 40, -1000])
    if name == "eye":
        sizes = [c.pick([0, 1, 7, 33]), c.pick([1, 7, 33]), diagonal][:c.pick([1, 2, 3, 3])]
        c.call(name, np.eye(*sizes, dtype=dtype), "A", f"t{dtype}", *sizes)
    elif name in ("tril", "triu"):
        x = c.expression(ALL, 2)
        c.call(name, getattr(np, name)(x.data, diagonal), x, diagonal)
    elif name.startswith("meshgrid"):
        vectors = [c.array((c.pick([1, 5, 12]),), ALL) for _ in range(c.pick([1, 2, 3]))]
        at = int(c.random.integers(len(vectors)))
        grids = np.meshgrid(*map(data, vectors), indexing="xy" if name == "meshgrid" else "ij")
        c.call("get", grids[at], c.hold(name, "A", vectors), f"i{at}")
    elif name in ("ones", "empty"):
        shape = c.shape()
        c.call(name, np.full(shape, name == "ones", dtype), "A", f"t{dtype}", ints(shape, "L"))
    elif name == "linspace":
        dtype, count, endpoint = available(c.pick(FLOATS)), c.pick([0, 1, 2, 1000]), c.chance(0.3)
        c.call(name, np.linspace(-1.5, 7, count, endpoint, dtype=dtype), "A", f"t{dtype}", -1.5, 7, count, endpoint)
        c.epsilons, c.scale = 2, 7
    else:
        x, value, types = c.expression(ALL), dict(zerosLike=0, onesLike=1, fullLike=3)[name], [dtype] * c.chance(0.5)
        c.call(name, np.full_like(x.data, value, *types), x, *[value] * (name == "fullLike"), *[f"t{it}" for it in types])
