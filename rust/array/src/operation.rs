//! The element-wise operations: one row each, with its rule for types and its C text.

use crate::DType;
use crate::dtype::Kind;

/// How an operation's types follow from the promoted type of its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rule {
    /// It works in that type.
    Same,
    /// The same, but bools count as int8.
    Numeric,
    /// It works in the smallest float that holds that type.
    Float,
    /// Integers of any size become the widest float.
    Quotient,
    /// It gives bools.
    Test,
    /// It takes and gives bools.
    Logic,
    /// It gives the parts' type for a complex number.
    Real,
    /// The same, from floats.
    FloatReal,
    /// It makes a complex number of two floats.
    Complex,
    /// Only the algorithms use it, and they give the types.
    Internal,
}

/// The operands are `a`, `b` and so on. `$T` is their type and `$U` an unsigned one that holds it, in which overflow is
/// defined. A name that starts with `$T_` is in `kernels/{integer,float,complex}.h`. An empty text is a refusal.
macro_rules! operations {
    ($($op:ident $name:literal $arity:literal $rule:ident $integer:literal $float:literal $complex:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Op { $($op),* }

        const ROWS: &[Row] = &[$(
            Row { op: Op::$op, name: $name, arity: $arity, rule: Rule::$rule, texts: [$integer, $float, $complex] }
        ),*];
    };
}

struct Row {
    op: Op,
    name: &'static str,
    arity: usize,
    rule: Rule,
    texts: [&'static str; 3],
}

operations! {
    Copy "copy" 1 Same "a" "a" "a";
    Add "add" 2 Same "($U)a + ($U)b" "a + b" "$T_add(a, b)";
    Subtract "subtract" 2 Same "($U)a - ($U)b" "a - b" "$T_subtract(a, b)";
    Multiply "multiply" 2 Same "($U)a * ($U)b" "a * b" "$T_multiply(a, b)";
    Divide "divide" 2 Quotient "" "a / b" "$T_divide(a, b)";
    FloorDivide "floor_divide" 2 Numeric "$T_floor_divide(a, b)" "$T_floor_divide(a, b)" "";
    Remainder "remainder" 2 Numeric "$T_remainder(a, b)" "$T_remainder(a, b)" "";
    Power "power" 2 Numeric "$T_power(a, b)" "pow(a, b)" "$T_power(a, b)";
    Minimum "minimum" 2 Same "a < b ? a : b" "a < b || a != a ? a : b" "";
    Maximum "maximum" 2 Same "a > b ? a : b" "a > b || a != a ? a : b" "";
    Negative "negative" 1 Same "($U)0 - ($U)a" "-a" "$T_of(-a.re, -a.im)";
    Absolute "absolute" 1 Real "a < 0 ? ($U)0 - ($U)a : ($U)a" "fabs(a)" "hypot(a.re, a.im)";
    Sign "sign" 1 Same "(a > 0) - (a < 0)" "a != a ? a : ($T)((a > 0) - (a < 0))" "$T_sign(a)";
    Square "square" 1 Numeric "($U)a * ($U)a" "a * a" "$T_multiply(a, a)";
    Floor "floor" 1 Same "a" "floor(a)" "";
    Ceil "ceil" 1 Same "a" "ceil(a)" "";
    Trunc "trunc" 1 Same "a" "trunc(a)" "";
    Round "round" 1 Same "a" "rint(a)" "$T_of(rint(a.re), rint(a.im))";
    Sqrt "sqrt" 1 Float "" "sqrt(a)" "$T_sqrt(a)";
    Cbrt "cbrt" 1 Float "" "cbrt(a)" "";
    Exp "exp" 1 Float "" "exp(a)" "$T_exp(a)";
    Exp2 "exp2" 1 Float "" "exp2(a)" "";
    Expm1 "expm1" 1 Float "" "expm1(a)" "";
    Log "log" 1 Float "" "log(a)" "$T_log(a)";
    Log2 "log2" 1 Float "" "log2(a)" "";
    Log10 "log10" 1 Float "" "log10(a)" "";
    Log1p "log1p" 1 Float "" "log1p(a)" "";
    Sin "sin" 1 Float "" "sin(a)" "$T_of(sin(a.re) * cosh(a.im), cos(a.re) * sinh(a.im))";
    Cos "cos" 1 Float "" "cos(a)" "$T_of(cos(a.re) * cosh(a.im), -sin(a.re) * sinh(a.im))";
    Tan "tan" 1 Float "" "tan(a)" "";
    Asin "arcsin" 1 Float "" "asin(a)" "";
    Acos "arccos" 1 Float "" "acos(a)" "";
    Atan "arctan" 1 Float "" "atan(a)" "";
    Sinh "sinh" 1 Float "" "sinh(a)" "$T_of(sinh(a.re) * cos(a.im), cosh(a.re) * sin(a.im))";
    Cosh "cosh" 1 Float "" "cosh(a)" "$T_of(cosh(a.re) * cos(a.im), sinh(a.re) * sin(a.im))";
    Tanh "tanh" 1 Float "" "tanh(a)" "";
    Asinh "arcsinh" 1 Float "" "asinh(a)" "";
    Acosh "arccosh" 1 Float "" "acosh(a)" "";
    Atanh "arctanh" 1 Float "" "atanh(a)" "";
    Erf "erf" 1 Float "" "erf(a)" "";
    Atan2 "arctan2" 2 Float "" "atan2(a, b)" "";
    Hypot "hypot" 2 Float "" "hypot(a, b)" "";
    CopySign "copysign" 2 Float "" "copysign(a, b)" "";
    Equal "equal" 2 Test "a == b" "a == b" "a.re == b.re && a.im == b.im";
    NotEqual "not_equal" 2 Test "a != b" "a != b" "a.re != b.re || a.im != b.im";
    Less "less" 2 Test "a < b" "a < b" "";
    LessEqual "less_equal" 2 Test "a <= b" "a <= b" "";
    Greater "greater" 2 Test "a > b" "a > b" "";
    GreaterEqual "greater_equal" 2 Test "a >= b" "a >= b" "";
    IsNan "isnan" 1 Test "0" "a != a" "a.re != a.re || a.im != a.im";
    IsInf "isinf" 1 Test "0" "isinf(a)" "isinf(a.re) || isinf(a.im)";
    IsFinite "isfinite" 1 Test "1" "isfinite(a)" "isfinite(a.re) && isfinite(a.im)";
    LogicalNot "logical_not" 1 Logic "!a" "" "";
    And "bitwise_and" 2 Same "a & b" "" "";
    Or "bitwise_or" 2 Same "a | b" "" "";
    Xor "bitwise_xor" 2 Same "a ^ b" "" "";
    Invert "invert" 1 Same "~a" "" "";
    ShiftLeft "left_shift" 2 Numeric "($U)b < 8 * sizeof(a) ? ($U)a << b : 0" "" "";
    ShiftRight "right_shift" 2 Numeric "($U)b < 8 * sizeof(a) ? a >> b : ($T)(a < 0 ? -1 : 0)" "" "";
    Real "real" 1 Real "a" "a" "a.re";
    Imaginary "imag" 1 Real "0" "0" "a.im";
    Conjugate "conjugate" 1 Same "a" "a" "$T_of(a.re, -a.im)";
    Angle "angle" 1 FloatReal "" "atan2(($T)0, a)" "atan2(a.im, a.re)";
    Complex "complex" 2 Complex "" "c$T_of(a, b)" "";
    Where "where" 3 Same "a ? b : c" "a ? b : c" "a ? b : c";
    // Element `a` of those from `b` in steps of `c`. Element `d` is exactly `e`.
    Ramp "ramp" 5 Internal "($U)b + ($U)a * ($U)c" "a == d ? e : ($T)a * c + b" "";
    // Element `b` of the table `a`, whose last is `c`. Indices were checked before; the clamp is for lanes past the end.
    Gather "gather" 3 Internal "$READ(a[min(max(b, 0L), c)])" "$READ(a[min(max(b, 0L), c)])" "a[min(max(b, 0L), c)]";
    // Where `d` goes among the `c` sorted elements from `b` of the table `a`, after its equals if `e`.
    Search "search" 5 Internal "$T_search(a + b, c, d, e)" "$T_search(a + b, c, d, e)" "";
    // A half turn times `a`, on the unit circle.
    Turn "turn" 1 Internal "" "c$T_of(cospi(a), sinpi(a))" "";
    // Draw `a` of the stream `c` for the seed `b`.
    RandomBits "random_bits" 3 Internal "random_bits(a, b, c)" "" "";
    Uniform "uniform" 3 Internal "" "random_uniform_$T(a, b, c)" "";
    Normal "normal" 3 Internal "" "random_normal_$T(a, b, c)" "";
    // The high half of a product, which scales random bits to a range.
    MultiplyHigh "multiply_high" 2 Internal "mul_hi(a, b)" "" "";
}

impl Op {
    /// The operation of that name in NumPy.
    pub fn named(name: &str) -> Option<Self> {
        ROWS.iter().find(|row| row.name == name && row.rule != Rule::Internal).map(|row| row.op)
    }

    /// The inverse of `as usize`.
    pub fn numbered(number: usize) -> Option<Self> {
        ROWS.get(number).filter(|row| row.rule != Rule::Internal).map(|row| row.op)
    }

    pub(crate) fn name(self) -> &'static str {
        ROWS[self as usize].name
    }

    pub(crate) fn arity(self) -> usize {
        ROWS[self as usize].arity
    }

    pub(crate) fn rule(self) -> Rule {
        ROWS[self as usize].rule
    }

    /// About how many instructions this compiles to.
    pub(crate) fn cost(self) -> u32 {
        match self {
            Self::Sin | Self::Cos | Self::Tan | Self::Power | Self::Remainder | Self::FloorDivide | Self::Normal => 100,
            Self::Uniform | Self::RandomBits | Self::Search | Self::Turn => 40,
            _ if matches!(self.rule(), Rule::Float | Rule::FloatReal | Rule::Quotient) => 30,
            _ => 1,
        }
    }

    /// The row's text for a type, if the operation is defined there.
    pub(crate) fn template(self, domain: DType) -> Option<&'static str> {
        let column = match (domain.kind(), self) {
            (Kind::Bool, Self::Subtract | Self::Negative | Self::Sign) => return None,
            (Kind::Bool, Self::Invert) => return Self::LogicalNot.template(domain),
            (Kind::Bool | Kind::Signed | Kind::Unsigned, _) => 0,
            (Kind::Float, _) => 1,
            (Kind::Complex, _) => 2,
        };
        Some(ROWS[self as usize].texts[column]).filter(|text| !text.is_empty())
    }
}
