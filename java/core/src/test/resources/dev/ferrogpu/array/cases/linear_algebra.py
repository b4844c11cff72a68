from .case import *


@family()
def matmul(c):
    length = lambda: c.pick([0] + 9 * [1] + 90 * [int(c.random.integers(2, 2 + math.sqrt(c.size)))])
    (rows, depth, columns), dtypes = (length(), length(), length()), [c.pick(ALL + 8 * ["float32"]) for _ in range(c.pick([1, 1, 2]))]
    batches = c.pick([((), ()), ((), ()), ((3,), (3,)), ((2,), ()), ((2, 1), (3,))])
    a = c.array((depth,) if c.chance(0.1) else batches[0] + (rows, depth), dtypes, False)
    b = c.array((depth,) if c.chance(0.1) else batches[1] + (depth, columns), dtypes, False)
    dtype = np.result_type(a.data, b.data)
    if dtype.kind in "fc":
        c.epsilons, c.scale = 4 + math.sqrt(depth), np.abs(a.data.astype("complex128")) @ np.abs(b.data.astype("complex128"))
    c.call("matmul", (a.data.astype("complex128") @ b.data.astype("complex128") if c.epsilons else a.data @ b.data).astype(dtype), a, b)
