/// An enum whose variants are stable text codes.
#[macro_export]
macro_rules! codes {
    ($(#[$meta:meta])* pub enum $name:ident { $($(#[$doc:meta])* $variant:ident = $code:literal,)+ }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        $(#[$meta])*
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $code)] $variant,)+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $code,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}

/// The data of events that a game sends: a typo in a field would change pay, so none may be unknown.
macro_rules! requests {
    ($($item:item)+) => {
        $(
            #[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
            #[serde(deny_unknown_fields)]
            $item
        )+
    };
}

/// The data of derived events.
macro_rules! facts {
    ($($item:item)+) => {
        $(
            #[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
            $item
        )+
    };
}

/// Describes a scalar to editors by hand, since its Rust shape is not its JSON shape.
macro_rules! json_schema {
    ($name:ident, $schema:tt) => {
        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }
    };
}

/// For each line, a function that gives a reason code with its arguments, and the sentence that words them.
macro_rules! sentences {
    (for $types:tt, $codes:ident => $made:ident, by $make:path;
     $($name:ident($($arg:ident),*): $code:ident = $template:literal;)+) => {
        $(
            #[doc = $template]
            pub fn $name($($arg: impl std::fmt::Display),*) -> $made {
                // So that a sentence which names no argument of its line does not compile.
                let _ = format_args!($template);
                let args: &[(_, &dyn std::fmt::Display)] = &[$((stringify!($arg), &$arg)),*];
                $make($codes::$code, $crate::derived::Explanation::new(args))
            }
        )+

        pub(super) const SENTENCES: &[$crate::derived::Sentence] = &[$($crate::derived::Sentence {
            types: &$types,
            reason: Some($codes::$code.as_str()),
            args: &[$(stringify!($arg)),*],
            template: $template,
        }),+];
    };
}
