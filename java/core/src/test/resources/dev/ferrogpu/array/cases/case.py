"""What the families of cases are made of: random arrays, and calls whose results NumPy gives.

A line of calls is a method, its receiver and its arguments, in the words that Script.java reads. Its result gets the next
number. Steps that IEEE 754 defines exactly must give NumPy's very bits. Any other step comes last, with a tolerance.
"""
import math
import sys
import warnings

import numpy as np

warnings.simplefilter("ignore")
INTEGERS = "int8 uint8 int16 uint16 int32 uint32 int64 uint64".split()
FLOATS = "float16 float32 float32 float32 float64".split()
REALS = ["bool"] + INTEGERS + 2 * FLOATS
ALL = REALS + ["complex64", "complex128"]

EXACT_UNARY = dict(
    unaryMinus=np.negative, abs=np.abs, sign=np.sign, square=np.square, floor=np.floor, ceil=np.ceil, trunc=np.trunc,
    sqrt=np.sqrt, isNaN=np.isnan, isInfinite=np.isinf, isFinite=np.isfinite, inv=np.invert, real=np.real, imag=np.imag,
    round=lambda x: np.rint(x) if x.dtype.kind in "fc" else x, conj=lambda x: np.conj(x).astype(x.dtype), **{"not": np.logical_not})
EXACT_BINARY = dict(
    plus=np.add, minus=np.subtract, times=np.multiply, div=np.divide, floorDiv=np.floor_divide, rem=np.remainder,
    minimum=np.minimum, maximum=np.maximum, equal=np.equal, notEqual=np.not_equal, less=np.less, lessEqual=np.less_equal,
    greater=np.greater, greaterEqual=np.greater_equal, xor=np.bitwise_xor, shl=np.left_shift, shr=np.right_shift,
    **{"and": np.bitwise_and, "or": np.bitwise_or})
EXACT_ON_COMPLEX = "unaryMinus isNaN isInfinite isFinite real imag round conj not plus minus equal notEqual".split()

HAS_FLOAT64 = sys.argv[3] == "float64"


def available(dtype):
    """The type that the device uses where NumPy uses this one."""
    narrower = {} if HAS_FLOAT64 else dict(float64="float32", complex128="complex64")
    return np.dtype(narrower.get(np.dtype(dtype).name, dtype))


def narrowed(values):
    values = np.asarray(values)
    return values.astype(available(values.dtype), copy=False)


def on_device(function, *operands):
    """What an element-wise function gives if its operands first take the type that the device computes in."""
    result = np.asarray(function(*operands))
    dtype = available(result.dtype)
    return result if dtype == result.dtype else function(*[np.asarray(operand).astype(dtype) for operand in operands])


FAMILIES = []


def family(*variants):
    """Marks a function that writes a case. One that has variants, such as the names of methods, takes one as well."""
    def register(write):
        FAMILIES.append((write, [(variant,) for variant in variants] or [()]))
        return write
    return register


class Value:
    def __init__(self, number, data):
        self.number, self.data, self.shape, self.dtype = number, np.asarray(data), np.shape(data), np.asarray(data).dtype


def word(argument):
    if isinstance(argument, Value):
        return f"v{argument.number}"
    if isinstance(argument, list):
        return ints([value.number for value in argument], "V")
    if isinstance(argument, bool):
        return f"b{argument}"
    return argument if isinstance(argument, str) else f"n{argument!r}"


def index_word(entry):
    return ":".join("" if n is None else str(n) for n in (entry.start, entry.stop, entry.step)) if isinstance(entry, slice) else str(entry)


def data(argument):
    return argument.data if isinstance(argument, Value) else argument


def ints(numbers, tag="I"):
    return tag + ",".join(map(str, numbers))


class Case:
    def __init__(self, seed, size):
        self.random, self.size, self.lines, self.inputs = np.random.default_rng(seed), size, [], {}
        # The last result may be off by this many epsilons of `scale`, which is its own size unless it is set.
        self.epsilons, self.scale = 0, None

    def pick(self, choices):
        return choices[self.random.integers(len(choices))]

    def chance(self, share):
        return self.random.random() < share

    def call(self, method, result, *arguments):
        self.lines.append(" ".join([method] + [word(argument) for argument in arguments]))
        self.last = Value(len(self.lines) - 1, narrowed(result))
        return self.last

    def hold(self, method, *arguments):
        """A call that gives no array, but a record, a list or another object to call."""
        return self.call(method, None, *arguments)

    def shape(self, least_rank=0, empty=0.05):
        rank = self.random.integers(least_rank, 5) if self.chance(0.7) else max(least_rank, 1)
        room = self.size ** self.random.uniform(0.5, 1)
        lengths = [max(1, round(room**share)) for share in self.random.dirichlet([0.7] * rank)] if rank else []
        lengths = [self.pick([n, n, 4 * math.ceil(n / 4), 1 << round(math.log2(n))]) for n in lengths]
        return tuple(0 if self.chance(empty / rank) else n for n in lengths)

    def load(self, values):
        values = narrowed(values)
        stored = np.asfortranarray(values) if values.ndim > 1 and self.chance(0.1) else values
        self.inputs[len(self.lines)] = stored.astype(stored.dtype.newbyteorder(">")) if self.chance(0.1) else stored
        return self.call("load", values)

    def numbers(self, shape, dtype, special):
        dtype, size = np.dtype(dtype), math.prod(shape)
        if dtype.kind == "c":
            return (self.numbers(shape, "float64", False) + 1j * self.numbers(shape, "float64", False)).astype(dtype)
        if dtype.kind == "b":
            return self.random.random(shape) < self.pick([0.5, 0.5, 0.01, 0.99])
        if dtype.kind == "f":
            values = self.random.normal(0, 2, size).round(self.pick([0, 1, 15])).astype(dtype)
            odd = [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0]
        else:
            least, greatest = np.iinfo(dtype).min, np.iinfo(dtype).max
            wide = special and self.chance(0.3)
            values = self.random.integers(*((least, greatest) if wide else (max(least, -20), 20)), size, dtype)
            odd = [least, greatest, 0, 1]
        if special and size and self.chance(0.6):
            count = self.pick([1, 3, size // 8 + 1])
            values[self.random.integers(size, size=count)] = np.array(odd, dtype)[self.random.integers(len(odd), size=count)]
        return values.reshape(shape)

    def array(self, shape, dtypes, special=True):
        """An array of that shape, which is often a stepped, reversed or transposed view of a larger one."""
        dtype = self.pick(dtypes)
        if not shape or self.chance(0.5):
            return self.load(self.numbers(shape, dtype, special))
        order = self.random.permutation(len(shape)) if self.chance(0.5) else np.arange(len(shape))
        steps = [self.pick([1, 1, 1, 1, -1, 2]) for _ in shape]
        margins = [self.pick([0, 0, 1, 4]) for _ in shape]
        whole = [shape[axis] * abs(step) + margin for axis, step, margin in zip(order, steps, margins)]
        slices = [slice(m, None, s) if s > 0 else slice(None, m - 1 if m else None, s) for s, m in zip(steps, margins)]
        return self.transposed(self.get(self.load(self.numbers(whole, dtype, special)), slices), np.argsort(order))

    def get(self, x, indices):
        return self.call("get", x.data[tuple(indices)], x, "X" + ",".join(map(index_word, indices)))

    def transposed(self, x, order):
        return self.call("transpose", x.data.transpose(order), x, ints(order))

    def view(self, x):
        if x.shape and self.chance(0.3):
            return self.transposed(x, self.random.permutation(len(x.shape)))
        if self.chance(0.3) and x.data.size:
            first = self.pick([n for n in (1, 2, 3, 4, x.data.size) if x.data.size % n == 0])
            return self.call("reshape", x.data.reshape(first, -1), x, ints([first, -1], "L"))
        end = lambda n: self.pick([None, None, int(self.random.integers(-n - 2, n + 3))])
        entry = lambda n: int(self.random.integers(-n, n)) if n and self.chance(0.15) else slice(end(n), end(n), self.pick([1, 1, 2, -1, -3]))
        return self.get(x, [entry(n) for n in x.shape] + [None] * self.chance(0.2))

    def partner(self, x, dtypes, special=True):
        """A number, or an array that broadcasts against `x`."""
        if self.chance(0.3):
            return self.pick([2, 3, 0, -1, 300, 0.5, -1.25, 0.1])
        shape = tuple(1 if self.chance(0.2) else n for n in x.shape[self.pick([0, 0, 1]):])
        return self.array(shape, [x.dtype] if self.chance(0.5) else dtypes, special)

    def step(self, x, earlier, dtypes):
        kind = self.random.random()
        if kind < 0.15:
            return self.view(x)
        if kind < 0.25:
            dtype = available(self.pick(dtypes))
            # What a float outside an integer type becomes is not defined.
            if x.dtype.kind == "c" and dtype.kind != "c" or x.dtype.kind == "f" and dtype.kind in "iu" and not np.all((x.data >= 0) & (x.data < 100)):
                raise TypeError
            return self.call("astype", x.data.astype(dtype), x, f"t{dtype}")
        if kind < 0.32:
            a, b = self.array(x.shape, dtypes), self.partner(x, dtypes)
            np.add(a.data, data(b))
            return self.call("where", np.where(x.data, a.data, data(b)), x, a, b)
        name = self.pick(list(EXACT_UNARY if kind < 0.5 else EXACT_BINARY))
        others = [] if name in EXACT_UNARY else [self.pick(earlier) if self.chance(0.3) else self.partner(x, dtypes)]
        if any(np.iscomplexobj(data(v)) for v in [x] + others) and name not in EXACT_ON_COMPLEX:
            raise TypeError
        # An earlier column and a later row broadcast to the square of their length, which may not fit the host's memory.
        # An empty axis counts as 1, since a partner may have 1 there, or be a view of an array with a margin.
        if math.prod(max(n, 1) for n in np.broadcast(x.data, *map(data, others)).shape) > 8 * self.size:
            raise ValueError
        result = on_device({**EXACT_UNARY, **EXACT_BINARY}[name], x.data, *map(data, others))
        # Which of two zeros is the lesser is left open, and a later division would show it.
        if name in ("minimum", "maximum") and result.dtype.kind == "f":
            return self.call("plus", result + 0, self.call(name, result, x, *others), 0)
        return self.call(name, result, x, *others)

    def expression(self, dtypes, least_rank=0, steps=None, empty=0.05):
        """An array that some exact steps have made, and that is still pending if there were any."""
        earlier = [self.array(self.shape(least_rank, empty), dtypes)]
        for _ in range(self.pick([0, 0, 1, 3]) if steps is None else steps):
            try:
                x = self.step(earlier[-1], earlier, dtypes)
                if len(x.shape) >= least_rank and x.dtype.name in dtypes and (empty or x.data.size):
                    earlier.append(x)
            except (TypeError, ValueError, OverflowError):
                pass
        return earlier[-1]

    def axis(self, x):
        return int(self.random.integers(-len(x.shape), len(x.shape)))

    def axes(self, x, most=4):
        return tuple(int(axis) for axis in self.random.permutation(len(x.shape))[: self.random.integers(1, most + 1)])

    def indices(self, length, shape):
        return self.load(self.random.integers(-length, length, shape).astype(self.pick(["int32", "int64"])))


def wide(x):
    return x.astype(np.clongdouble if x.dtype.kind == "c" else np.longdouble)


def sortable(x):
    """With AVX-512, NumPy 2.4 leaves some arrays of float16 unsorted."""
    return x.astype("float32") if x.dtype == "float16" else x
