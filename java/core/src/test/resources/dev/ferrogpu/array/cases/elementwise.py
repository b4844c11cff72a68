from .case import *

ROUNDED = dict(
    cbrt=np.cbrt, exp=np.exp, exp2=np.exp2, expm1=np.expm1, log=np.log, log2=np.log2, log10=np.log10, log1p=np.log1p,
    sin=np.sin, cos=np.cos, tan=np.tan, asin=np.arcsin, acos=np.arccos, atan=np.arctan, sinh=np.sinh, cosh=np.cosh,
    tanh=np.tanh, asinh=np.arcsinh, acosh=np.arccosh, atanh=np.arctanh, atan2=np.arctan2, hypot=np.hypot,
    copySign=np.copysign, pow=np.power, logAddExp=np.logaddexp)
ROUNDED_ON_COMPLEX = dict(
    times=np.multiply, div=np.divide, pow=np.power, abs=np.abs, sign=np.sign, square=np.square, sqrt=np.sqrt, exp=np.exp,
    log=np.log, sin=np.sin, cos=np.cos, sinh=np.sinh, cosh=np.cosh, angle=np.angle)
ANALYTIC = "sqrt exp expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh".split()
EXACT = dict(
    unaryPlus=np.positive, reciprocal=lambda x: 1 / x, signBit=np.signbit, nextAfter=np.nextafter, logicalAnd=np.logical_and,
    logicalOr=np.logical_or, logicalXor=np.logical_xor)


@family()
def elementwise(c):
    x = c.expression(ALL, steps=c.pick([2, 5, 12]))
    c.call("copy", x.data, x)


@family()
def long_chain(c):
    x = c.expression(["float32", "int32", "float64", "bool"], steps=150)
    c.call("copy", x.data, x)


@family()
def math_functions(c):
    is_complex = c.chance(0.25)
    table, dtypes = (ROUNDED_ON_COMPLEX, ["complex64", "complex128"]) if is_complex else (ROUNDED, FLOATS + ["int8", "int16"])
    name = c.pick(list(table))
    x = c.array(c.shape(), dtypes)
    others = [c.array(x.shape, [x.dtype] if x.dtype.kind != "i" else ["uint8"])] if getattr(table[name], "nin", 1) == 2 else []
    if name == "copySign":
        others = [c.load(np.nan_to_num(others[0].data))]
    c.call(name, table[name](x.data, *map(data, others)), x, *others)
    c.epsilons = 64 if is_complex else 16
    c.scale = np.abs(c.last.data) + 1 if is_complex or name == "logAddExp" else None


@family(*EXACT)
def exact_functions(c, name):
    x = c.array(c.shape(), ALL if name.startswith("logical") else FLOATS + ["int8"])
    x = c.load(np.nan_to_num(x.data)) if name == "signBit" else x
    others = [c.partner(x, REALS)] if getattr(EXACT[name], "nin", 1) == 2 else []
    c.call(name, on_device(EXACT[name], x.data, *map(data, others)), x, *others)


@family(*ANALYTIC)
def complex_functions(c, name):
    """Both parts go through the special values, so the branch cuts are met from both sides. Each part is compared by itself."""
    sizes = np.array([0, 1e-20, 1e-4, 0.3, 1, 1.5, 25, np.inf, np.nan] + [1e12, 3e38] * (name[0] in "al" or name == "sqrt"))
    parts = np.concatenate([sizes, -sizes, c.random.normal(0, 2, 20)])
    z = np.empty((len(parts), len(parts)), available(c.pick(["complex64", "complex128"])))
    z.real, z.imag = parts[:, None], parts
    exact = {"sqrt": np.sqrt, **ROUNDED}[name](wide(z))
    # NumPy's own lose digits near 0, and its expm1 doesn't have the standard's special cases.
    if name == "expm1":
        exact = np.where(np.abs(z) < 1, exact, np.exp(wide(z)) - 1)
    if name == "log1p":
        exact.real = np.where(np.abs(z) < 0.5, np.log1p(wide(z).real * (2 + wide(z).real) + wide(z).imag ** 2) / 2, exact.real)
    result = c.call(name, exact.astype(z.dtype), c.load(z))
    # Where one part of the result or the operand is NaN, the sign of an infinite part is left open.
    is_open = c.load(np.isnan(result.data) | np.isnan(z))
    real, imaginary = (c.call(part, getattr(result.data, part), result) for part in ("real", "imag"))
    both = c.call("stack", np.stack([real.data, imaginary.data]), "A", "i0", [real, imaginary])
    c.call("where", np.where(is_open.data, np.abs(both.data), both.data), is_open, c.call("abs", np.abs(both.data), both), both)
    c.epsilons, c.scale = 16, np.nan_to_num(np.abs(both.data), posinf=0).max(0)
