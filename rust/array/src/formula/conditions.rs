//! Tells whether an expression is a condition. C gives a condition the type `int`, which as an array would act as indices
//! where the user means a mask.

use ferrogpu_compile::scan;

/// The functions of C that answer yes or no.
const TESTS: [&str; 5] = ["isnan", "isinf", "isfinite", "isnormal", "signbit"];
/// Deeper nesting counts as no condition, so that it can't overflow the stack.
const DEEPEST: usize = 256;

/// `is_bool` says whether a name is that of a parameter of bools.
pub(super) fn is_condition(expression: &str, is_bool: &dyn Fn(&str) -> bool) -> bool {
    Reader { is_bool }.is_condition(&scan::mask(expression), DEEPEST)
}

struct Reader<'a> {
    is_bool: &'a dyn Fn(&str) -> bool,
}

/// Each operator outside all brackets that follows an operand, with its offset.
fn outer_operators(text: &str) -> Vec<(usize, &str)> {
    let (mut found, mut depth, mut follows_operand, mut next) = (Vec::new(), 0, false, 0);
    for token in scan::tokens(text) {
        let at = scan::offset_in(text, token);
        if at < next {
            continue;
        }
        let pairs = ["||", "&&", "==", "!=", "<=", ">=", "<<", ">>"];
        let token = pairs.into_iter().find(|pair| text[at..].starts_with(pair)).unwrap_or(token);
        let is_word = token.starts_with(|c| scan::is_word(c) || c == '.');
        match token {
            "(" | "[" => depth += 1,
            ")" | "]" => depth -= 1,
            _ if depth == 0 && follows_operand && !is_word => found.push((at, token)),
            _ => {}
        }
        (follows_operand, next) = (is_word || token == ")" || token == "]", at + token.len());
    }
    found
}

impl Reader<'_> {
    /// Goes by the operator that binds least tightly.
    fn is_condition(&self, text: &str, levels: usize) -> bool {
        let (text, inner) = (text.trim(), |part: &str| levels > 0 && self.is_condition(part, levels - 1));
        let operators = outer_operators(text);
        let find =
            |wanted: &[&str]| operators.iter().find(|(_, operator)| wanted.contains(operator)).map(|&(at, _)| at);
        if let Some(comma) = find(&[","]).filter(|&comma| find(&["?"]).is_none_or(|question| comma < question)) {
            inner(&text[comma + 1..])
        } else if let Some(question) = find(&["?"]) {
            let mut open = 0;
            let closes = |&&(_, operator): &&(usize, &str)| {
                open += i32::from(operator == "?") - i32::from(operator == ":");
                operator == ":" && open == 0
            };
            let colon = operators.iter().find(closes).map(|&(at, _)| at);
            colon.is_some_and(|colon| inner(&text[question + 1..colon]) && inner(&text[colon + 1..]))
        } else if find(&["||", "&&"]).is_some() {
            true
        } else if let Some(at) = find(&["|", "^", "&"]) {
            inner(&text[..at]) && inner(&text[at + 1..])
        } else if !operators.is_empty() {
            find(&["==", "!=", "<", ">", "<=", ">="]).is_some()
        } else if let Some(bracketed) = text.strip_prefix('(') {
            // A cast, as in `(int)(x > 1)`, also starts and ends with brackets, but closes the first before its end.
            let mut depth = 1;
            let closing = bracketed.find(|c| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                depth == 0
            });
            closing.is_some_and(|closing| closing + 1 == bracketed.len() && inner(&bracketed[..closing]))
        } else {
            let name = text.split('(').next().unwrap_or_default().trim();
            text.starts_with('!') || TESTS.contains(&name) || ["true", "false"].contains(&text) || (self.is_bool)(text)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_outermost_operator_decides() {
        let conditions = [
            "x > 1",
            " ((x >= -1e-3f)) ",
            "x + 1 != y << 2",
            "x && y",
            "!x",
            "isnan(x * 2)",
            "(x > 0) & mask | y < 2",
            "mask",
            "x, y > 1",
            "x ? y > 1 : y ? mask : false",
            "x /* + */ < 1 // ?",
        ];
        let numbers = [
            "x",
            "x >> 1",
            "x > 1, y",
            "x > 0 ? x : -x",
            "(x > 0) * y",
            "!x + 1",
            "x & 1",
            "x & y == 1",
            "(int)(x > 1)",
            "max(x > 1, 2)",
            "-isnan(x)",
            "x ? y ? 1 : 2 : mask",
            "x /* > */ + 1",
        ];
        for text in conditions.iter().chain(&numbers) {
            assert_eq!(is_condition(text, &|name| name == "mask"), conditions.contains(text), "{text}");
        }
    }
}
