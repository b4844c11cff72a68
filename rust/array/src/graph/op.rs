//! The element-wise operations: one row each, with its name, its number of operands, its rule for types and its C text.
//!
//! A row that has a doc comment is also a method of Java's `Elementwise`, with that comment and that name.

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
    ($($(#[$doc:meta])* $op:ident $name:literal $arity:literal $rule:ident $integer:literal $float:literal $complex:literal;)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Op { $($(#[$doc])* $op),* }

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
    /// The sums.
    Add "plus" 2 Same "($U)a + ($U)b" "a + b" "$T_add(a, b)";
    /// The differences.
    Subtract "minus" 2 Same "($U)a - ($U)b" "a - b" "$T_subtract(a, b)";
    /// The products.
    Multiply "times" 2 Same "($U)a * ($U)b" "a * b" "$T_multiply(a, b)";
    /// The quotients, which are floats even for integers.
    Divide "div" 2 Quotient "" "a / b" "$T_divide(a, b)";
    /// The quotients, rounded down. An integer divided by 0 gives 0.
    FloorDivide "floorDiv" 2 Numeric "$T_floor_divide(a, b)" "$T_floor_divide(a, b)" "";
    /// The remainders. As in NumPy, and unlike Java's, they have the divisor's sign.
    Remainder "rem" 2 Numeric "$T_remainder(a, b)" "$T_remainder(a, b)" "";
    /// The powers.
    Power "pow" 2 Numeric "$T_power(a, b)" "pow(a, b)" "$T_power(a, b)";
    /// The lesser of each pair, or NaN if either is.
    Minimum "minimum" 2 Same "a < b ? a : b" "a < b || a != a ? a : b" "";
    /// The greater of each pair, or NaN if either is.
    Maximum "maximum" 2 Same "a > b ? a : b" "a > b || a != a ? a : b" "";
    /// The negated elements.
    Negative "unaryMinus" 1 Same "($U)0 - ($U)a" "-a" "$T_of(-a.re, -a.im)";
    /// The same elements.
    Positive "unaryPlus" 1 Same "a" "a" "a";
    /// The magnitudes, which are real for complex numbers.
    Absolute "abs" 1 Real "a < 0 ? ($U)0 - ($U)a : ($U)a" "fabs(a)" "hypot(a.re, a.im)";
    /// The elements divided by their magnitudes: -1, 0 or 1 for real numbers.
    Sign "sign" 1 Same "(a > 0) - (a < 0)" "a != a ? a : ($T)((a > 0) - (a < 0))" "$T_sign(a)";
    /// The squares.
    Square "square" 1 Numeric "($U)a * ($U)a" "a * a" "$T_multiply(a, a)";
    /// The elements rounded down.
    Floor "floor" 1 Same "a" "floor(a)" "";
    /// The elements rounded up.
    Ceil "ceil" 1 Same "a" "ceil(a)" "";
    /// The elements rounded towards zero.
    Trunc "trunc" 1 Same "a" "trunc(a)" "";
    /// The nearest whole numbers, with halves going to the even one.
    Round "round" 1 Same "a" "rint(a)" "$T_of(rint(a.re), rint(a.im))";
    /// The square roots.
    Sqrt "sqrt" 1 Float "" "sqrt(a)" "$T_sqrt(a)";
    /// The cube roots.
    Cbrt "cbrt" 1 Float "" "cbrt(a)" "";
    /// The powers of e.
    Exp "exp" 1 Float "" "exp(a)" "$T_exp(a)";
    /// The powers of 2.
    Exp2 "exp2" 1 Float "" "exp2(a)" "";
    /// The powers of e less 1, which stay accurate near 0.
    Expm1 "expm1" 1 Float "" "expm1(a)" "$T_expm1(a)";
    /// The natural logarithms.
    Log "log" 1 Float "" "log(a)" "$T_log(a)";
    /// The logarithms to base 2.
    Log2 "log2" 1 Float "" "log2(a)" "$T_log2(a)";
    /// The logarithms to base 10.
    Log10 "log10" 1 Float "" "log10(a)" "$T_log10(a)";
    /// The natural logarithms of 1 more, which stay accurate near 0.
    Log1p "log1p" 1 Float "" "log1p(a)" "$T_log1p(a)";
    /// The sines of radians.
    Sin "sin" 1 Float "" "sin(a)" "$T_sin(a)";
    /// The cosines of radians.
    Cos "cos" 1 Float "" "cos(a)" "$T_cos(a)";
    /// The tangents of radians.
    Tan "tan" 1 Float "" "tan(a)" "$T_tan(a)";
    /// The inverse sines.
    Asin "asin" 1 Float "" "asin(a)" "$T_asin(a)";
    /// The inverse cosines.
    Acos "acos" 1 Float "" "acos(a)" "$T_acos(a)";
    /// The inverse tangents.
    Atan "atan" 1 Float "" "atan(a)" "$T_atan(a)";
    /// The hyperbolic sines.
    Sinh "sinh" 1 Float "" "sinh(a)" "$T_sinh(a)";
    /// The hyperbolic cosines.
    Cosh "cosh" 1 Float "" "cosh(a)" "$T_cosh(a)";
    /// The hyperbolic tangents.
    Tanh "tanh" 1 Float "" "tanh(a)" "$T_tanh(a)";
    /// The inverse hyperbolic sines.
    Asinh "asinh" 1 Float "" "asinh(a)" "$T_asinh(a)";
    /// The inverse hyperbolic cosines.
    Acosh "acosh" 1 Float "" "acosh(a)" "$T_acosh(a)";
    /// The inverse hyperbolic tangents.
    Atanh "atanh" 1 Float "" "atanh(a)" "$T_atanh(a)";
    /// The error function.
    Erf "erf" 1 Float "" "erf(a)" "";
    /// The angles of the points that have this as y and the other as x.
    Atan2 "atan2" 2 Float "" "atan2(a, b)" "";
    /// The lengths of the vectors with these two components.
    Hypot "hypot" 2 Float "" "hypot(a, b)" "";
    /// These magnitudes with the other's signs.
    CopySign "copySign" 2 Float "" "copysign(a, b)" "";
    /// The logarithms of the sums of the powers of e, which need not fit the type.
    LogAddExp "logAddExp" 2 Float "" "$T_log_add_exp(a, b)" "";
    /// The next numbers of the type in the direction of the other's.
    NextAfter "nextAfter" 2 Float "" "nextafter(a, b)" "";
    /// Whether each element has a minus sign, as -0 has.
    SignBit "signBit" 1 Test "a < 0" "copysign(($T)1, a) < 0" "";
    /// Whether each pair is equal.
    Equal "equal" 2 Test "a == b" "a == b" "a.re == b.re && a.im == b.im";
    /// Whether each pair differs.
    NotEqual "notEqual" 2 Test "a != b" "a != b" "a.re != b.re || a.im != b.im";
    /// Whether each element is less than the other's.
    Less "less" 2 Test "a < b" "a < b" "";
    /// Whether each element is at most the other's.
    LessEqual "lessEqual" 2 Test "a <= b" "a <= b" "";
    /// Whether each element is greater than the other's.
    Greater "greater" 2 Test "a > b" "a > b" "";
    /// Whether each element is at least the other's.
    GreaterEqual "greaterEqual" 2 Test "a >= b" "a >= b" "";
    /// Whether each element is NaN.
    IsNan "isNaN" 1 Test "0" "a != a" "a.re != a.re || a.im != a.im";
    /// Whether each element is infinite.
    IsInf "isInfinite" 1 Test "0" "isinf(a)" "isinf(a.re) || isinf(a.im)";
    /// Whether each element is neither infinite nor NaN.
    IsFinite "isFinite" 1 Test "1" "isfinite(a)" "isfinite(a.re) && isfinite(a.im)";
    /// Whether each element is false or zero.
    LogicalNot "not" 1 Logic "!a" "" "";
    /// Whether both of each pair are true or not zero.
    LogicalAnd "logicalAnd" 2 Logic "a & b" "" "";
    /// Whether either of each pair is true or not zero.
    LogicalOr "logicalOr" 2 Logic "a | b" "" "";
    /// Whether just one of each pair is true or not zero.
    LogicalXor "logicalXor" 2 Logic "a ^ b" "" "";
    /// The bits that both have, which for bools is logical and.
    And "and" 2 Same "a & b" "" "";
    /// The bits that either has, which for bools is logical or.
    Or "or" 2 Same "a | b" "" "";
    /// The bits that only one has.
    Xor "xor" 2 Same "a ^ b" "" "";
    /// The inverted bits.
    Invert "inv" 1 Same "~a" "" "";
    /// The bits shifted left. A shift by the whole width or more gives 0.
    ShiftLeft "shl" 2 Numeric "($U)b < 8 * sizeof(a) ? ($U)a << b : 0" "" "";
    /// The bits shifted right, with a signed type's sign filling in.
    ShiftRight "shr" 2 Numeric "($U)b < 8 * sizeof(a) ? a >> b : ($T)(a < 0 ? -1 : 0)" "" "";
    Real "real" 1 Real "a" "a" "a.re";
    Imaginary "imag" 1 Real "0" "0" "a.im";
    /// The complex conjugates.
    Conjugate "conj" 1 Same "a" "a" "$T_of(a.re, -a.im)";
    /// The angles in the complex plane, in radians.
    Angle "angle" 1 FloatReal "" "atan2(($T)0, a)" "atan2(a.im, a.re)";
    Complex "complex" 2 Complex "" "c$T_of(a, b)" "";
    Where "where" 3 Same "a ? b : c" "a ? b : c" "a ? b : c";
    // Element `a` of those from `b` in steps of `c`. Element `d` is exactly `e`.
    Ramp "ramp" 5 Internal "($U)b + ($U)a * ($U)c" "a == d ? e : ($T)a * c + b" "";
    // Element `b` of the table `a`, or the nearest of those from `c` to `d`. So no position can reach other memory.
    Gather "gather" 4 Internal "$READ(a[min(max(b, c), d)])" "$READ(a[min(max(b, c), d)])" "a[min(max(b, c), d)]";
    // Where position `a` lies in a copy of the first `d` of every `c` positions, of `b` in all. It is -1 for any other.
    Packed "packed" 4 Internal "a >= 0 && a < b && a % c < d ? a / c * d + a % c : -1" "" "";
    // Where `d` goes among the `c` sorted elements from `b` of the table `a`, after its equals if `e`.
    Search "search" 5 Internal "$T_search(a + b, c, d, e)" "$T_search(a + b, c, d, e)" "";
    // A half turn times `a`, on the unit circle.
    Turn "turn" 1 Internal "" "c$T_of(cospi(a), sinpi(a))" "";
    // Draw `a` of the stream `c` for the seed `b`.
    Uniform "uniform" 3 Internal "" "random_uniform_$T(a, b, c)" "";
    Normal "normal" 3 Internal "" "random_normal_$T(a, b, c)" "";
    // The same, as an integer below `d`. `e` is 2^64 modulo `d`.
    RandomBelow "random_below" 5 Internal "random_below(a, b, c, d, e)" "" "";
    // The stream of random numbers for round `a` of a loop that starts at stream `b`, and takes `c` in each round.
    Stream "stream" 3 Internal "b + a * c" "" "";
    // The bits of the float64 that is nearest to `a`, found without float64.
    DoubleBits "double_bits" 1 Internal "double_bits(a < 0, a < 0 ? 0 - (ulong)a : (ulong)a, 0)" "double_bits_of_float(a)" "";
    // An integer that has the order of the float64 whose bits are `a`.
    DoubleOrder "double_order" 1 Internal "double_order(a)" "" "";
}

impl Op {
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
            Self::Uniform | Self::RandomBelow | Self::Search | Self::Turn => 40,
            _ if matches!(self.rule(), Rule::Float | Rule::FloatReal | Rule::Quotient) => 30,
            _ => 1,
        }
    }

    /// Whether this compiles to so much code that a kernel should have only one copy of it.
    pub(crate) fn is_bulky(self) -> bool {
        self.cost() >= 100 && self != Self::Normal
    }

    /// The row's text for a type, if the operation is defined there.
    pub(crate) fn template(self, domain: DType) -> Option<&'static str> {
        let column = match (domain.kind(), self) {
            (Kind::Bool, Self::Subtract | Self::Negative | Self::Positive | Self::Sign) => return None,
            (_, Self::NextAfter) if domain == DType::F16 => return Some("$T_next(a, b, HALF_TO_FLOAT, FLOAT_TO_HALF)"),
            (_, Self::NextAfter) if domain == DType::BF16 => {
                return Some("$T_next(a, b, bfloat_to_float, float_to_bfloat)");
            }
            (Kind::Bool, Self::Invert) => return Self::LogicalNot.template(domain),
            (Kind::Bool | Kind::Signed | Kind::Unsigned, _) => 0,
            (Kind::Float, _) => 1,
            (Kind::Complex, _) => 2,
        };
        Some(ROWS[self as usize].texts[column]).filter(|text| !text.is_empty())
    }
}
