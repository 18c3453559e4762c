//! The methods by which a result is written in each format.

/// Gives a result `render`, `to_json` and `Display`. The first closure makes the record of its
/// JSON document, and the second its [`Page`](crate::page::Page) in any other format.
#[macro_export]
macro_rules! written {
    ($type:ty, $record:expr, $page:expr) => {
        impl $type {
            /// The result written in `format`, ending in a newline.
            pub fn render(&self, format: $crate::Format) -> String {
                let page: fn(&Self, $crate::Format) -> $crate::page::Page = $page;
                match format {
                    $crate::Format::Json => self.to_json(),
                    _ => page(self, format).render(format),
                }
            }

            /// The whole result, as a JSON document.
            pub fn to_json(&self) -> String {
                $crate::json::write_with(self, $record)
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str(self.render($crate::Format::Text).trim_end())
            }
        }
    };
}
