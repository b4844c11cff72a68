//! The attribute that `ferrogpu-harness` exports in place of the built-in `#[test]`.

use proc_macro::TokenStream;

/// Registers a function, which takes and returns nothing, as a test.
#[proc_macro_attribute]
pub fn test(_arguments: TokenStream, mut function: TokenStream) -> TokenStream {
    let mut words = function.clone().into_iter().map(|token| token.to_string());
    let name = words.find(|word| word == "fn").and(words.next()).expect("#[test] belongs on a function");
    function.extend(format!("::ferrogpu_harness::register!({name});").parse::<TokenStream>());
    function
}
