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

/// An enum of event bodies, each with the `type` that it has in an envelope. It serializes as `data`.
///
/// A last variant, after `..`, holds a family that has types of its own.
macro_rules! event_bodies {
    ($(#[$meta:meta])* pub enum $name:ident { $($variant:ident($data:ty) = $kind:literal,)+ $(..$family:ident($member:ident))? }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq, serde::Serialize)]
        #[serde(untagged)]
        pub enum $name {
            $($variant($data),)+
            $($family(Box<$member>),)?
        }

        impl $name {
            pub const TYPES: &[&str] = &[$($kind),+];

            pub fn type_name(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $kind,)+
                    $(Self::$family(member) => member.type_name(),)?
                }
            }

            /// Each of [`Self::TYPES`], with the schema of its data.
            pub fn schemas(generator: &mut schemars::SchemaGenerator) -> Vec<(&'static str, schemars::Schema)> {
                vec![$(($kind, generator.subschema_for::<$data>())),+]
            }

            /// `None` when `type_name` is not one of [`Self::TYPES`].
            pub fn parse(type_name: &str, data: &str) -> Option<Result<Self, $crate::diagnose::Fault>> {
                match type_name {
                    $($kind => Some($crate::diagnose::parse(data).map(Self::$variant)),)+
                    _ => None $(.or_else(|| Some($member::parse(type_name, data)?.map(Self::$family))))?,
                }
            }
        }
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
