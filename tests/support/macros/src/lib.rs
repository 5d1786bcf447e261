//! The attribute for tests that read the shared data files.

use proc_macro::TokenStream;

/// Like `#[test]`, but shown as ignored where `RESIDENT_TEST_DATA` is unset.
#[proc_macro_attribute]
pub fn data_test(_: TokenStream, test: TokenStream) -> TokenStream {
    // Cargo tracks this variable, so changing it rebuilds the tests that use the attribute.
    let attributes = match option_env!("RESIDENT_TEST_DATA") {
        Some(_) => "#[test]",
        None => r#"#[test] #[ignore = "set RESIDENT_TEST_DATA to the folder of test data"]"#,
    };
    attributes.parse::<TokenStream>().into_iter().flatten().chain(test).collect()
}
