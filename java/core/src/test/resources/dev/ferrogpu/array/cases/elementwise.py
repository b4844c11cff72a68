from .case import *

ROUNDED = dict(
    cbrt=np.cbrt, exp=np.exp, exp2=np.exp2, expm1=np.expm1, log=np.log, log2=np.log2, log10=np.log10, log1p=np.log1p,
    sin=np.sin, cos=np.cos, tan=np.tan, asin=np.arcsin, acos=np.arccos, atan=np.arctan, sinh=np.sinh, cosh=np.cosh,
    tanh=np.tanh, asinh=np.arcsinh, acosh=np.arccosh, atanh=np.arctanh, atan2=np.arctan2, hypot=np.hypot,
    copySign=np.copysign, pow=np.power)
ROUNDED_ON_COMPLEX = dict(
    times=np.multiply, div=np.divide, pow=np.power, abs=np.abs, sign=np.sign, square=np.square, sqrt=np.sqrt, exp=np.exp,
    log=np.log, sin=np.sin, cos=np.cos, sinh=np.sinh, cosh=np.cosh, angle=np.angle)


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
    c.scale = np.abs(c.last.data) + 1 if is_complex else None
