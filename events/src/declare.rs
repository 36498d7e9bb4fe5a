//! The macros that turn the declarations of event types into code.

/// Makes `Input`, and for each service an enum of only the inputs that it owns.
macro_rules! inputs {
    ($($variant:ident($data:ty) = $name:literal {
        owners: [$($owner:ident),+], scope: $scope:ident, roles: [$($role:ident),*],
        class: $class:ident, on_feed: $on_feed:literal,
    })+) => {
        bodies!(Input, InputType, $($variant($data) = $name InputType {
            name: $name,
            owners: &[$($crate::Owner::$owner),+],
            scope: $crate::Scope::$scope,
            roles: &[$($crate::Role::$role),*],
            class: $crate::Class::$class,
            on_feed: $on_feed,
        },)+);
        owned!(Input, for_progression, ProgressionInput, Progression, $($variant($data) [$($owner)+])+);
        owned!(Input, for_payout, PayoutInput, Payout, $($variant($data) [$($owner)+])+);
        owned!(Input, for_town, TownInput, Town, $($variant($data) [$($owner)+])+);
        owned!(Input, for_sims, SimsInput, Sims, $($variant($data) [$($owner)+])+);
    };
}

/// Makes an enum of derived events. A last variant, after `..`, holds the town's, which have an enum of their own.
macro_rules! derived {
    (pub enum $enum:ident; $($variant:ident($data:ty) = $name:literal {
        owners: [$($owner:ident),+], scope: $scope:ident, moves: $moves:tt,
        read_downstream: $read_downstream:literal,
    })+ $(..$nested:ident($wrapper:ident))?) => {
        bodies!($enum, DerivedType, $($variant($data) = $name DerivedType {
            name: $name,
            owners: &[$($crate::Owner::$owner),+],
            scope: $crate::Scope::$scope,
            moves: $moves,
            read_downstream: $read_downstream,
        },)+ $(..$nested($wrapper))?);
        derived!(@owned $enum $($nested)?, $($variant($data) [$($owner)+])+);

        impl $enum {
            /// All that this moves when it is `player`'s. Every balance, in memory and in SQL, is a sum of these.
            pub fn moves(&self, player: Option<&$crate::Id>) -> $crate::ledger::Moves {
                match self {
                    $(Self::$variant(_data) => derived!(@moves $moves, _data, player),)+
                    $(Self::$nested(wrapper) => wrapper.fact.moves(player),)?
                }
            }
        }
    };
    (@moves true, $data:ident, $player:ident) => {{
        use $crate::ledger::HasMoves;
        let mut moves = $data.moves($player);
        moves.retain(|entry| entry.amount != $crate::Amount::ZERO);
        moves
    }};
    (@moves false, $data:ident, $player:ident) => { $crate::ledger::Moves::new() };
    (@owned $enum:ident, $($variants:tt)+) => {};
    (@owned $enum:ident $nested:ident, $($variants:tt)+) => {
        owned!($enum, for_progression, ProgressionDerived, Progression, $($variants)+);
        owned!($enum, for_payout, PayoutDerived, Payout, $($variants)+);
    };
}

/// An enum of event bodies, which serializes as an envelope's `data`.
macro_rules! bodies {
    ($enum:ident, $declaration:ident, $($variant:ident($data:ty) = $name:literal $declared:expr,)+
     $(..$nested:ident($wrapper:ident))?) => {
        #[derive(Debug, Clone, PartialEq, serde::Serialize)]
        #[serde(untagged)]
        pub enum $enum {
            $($variant($data),)+
            $($nested(Box<$wrapper>),)?
        }

        impl $enum {
            pub const TYPES: &[&str] = &[$($name),+];

            pub fn declaration(&self) -> &'static $declaration {
                match self {
                    $(Self::$variant(_) => &$declared,)+
                    $(Self::$nested(wrapper) => wrapper.fact.declaration(),)?
                }
            }

            /// `None` when `type_name` is not one of [`Self::TYPES`].
            pub fn declared(type_name: &str) -> Option<&'static $declaration> {
                match type_name {
                    $($name => Some(&$declared),)+
                    _ => None,
                }
            }

            pub fn declarations() -> impl Iterator<Item = &'static $declaration> {
                [$(&$declared),+].into_iter()
            }

            pub fn type_name(&self) -> &'static str {
                self.declaration().name
            }

            /// Each of [`Self::TYPES`], with the schema of its data.
            pub fn schemas(generator: &mut schemars::SchemaGenerator) -> Vec<(&'static str, schemars::Schema)> {
                vec![$(($name, generator.subschema_for::<$data>())),+]
            }

            /// `None` for a type that this build does not know.
            pub fn parse(type_name: &str, data: &str) -> Option<Result<Self, $crate::diagnose::Fault>> {
                match type_name {
                    $($name => Some($crate::diagnose::parse(data).map(Self::$variant)),)+
                    _ => None $(.or_else(|| Some($wrapper::parse(type_name, data)?.map(Self::$nested))))?,
                }
            }
        }
    };
}

/// The variants of `$enum` that one service owns.
///
/// The others hold a type that has no values, so a `match` needs an arm for exactly the service's own.
macro_rules! owned {
    ($enum:ident, $method:ident, $owned:ident, $service:ident, $($variant:ident($data:ty) $owners:tt)+) => {
        #[derive(Clone, Copy)]
        pub enum $owned<'a> {
            $($variant(if_listed!($service $owners { &'a $data } else { std::convert::Infallible })),)+
        }

        impl $enum {
            /// `None` for a type that this service does not own.
            #[inline]
            pub fn $method(&self) -> Option<$owned<'_>> {
                $(if let Self::$variant(_data) = self {
                    return if_listed!($service $owners { Some($owned::$variant(_data)) } else { None });
                })+
                None
            }
        }
    };
}

macro_rules! if_listed {
    (Progression [Progression $($rest:ident)*] { $($yes:tt)+ } else $no:tt) => { $($yes)+ };
    (Payout [Payout $($rest:ident)*] { $($yes:tt)+ } else $no:tt) => { $($yes)+ };
    (Town [Town $($rest:ident)*] { $($yes:tt)+ } else $no:tt) => { $($yes)+ };
    (Sims [Sims $($rest:ident)*] { $($yes:tt)+ } else $no:tt) => { $($yes)+ };
    ($service:ident [] $yes:tt else { $($no:tt)+ }) => { $($no)+ };
    ($service:ident [$other:ident $($rest:ident)*] $yes:tt else $no:tt) => {
        if_listed!($service [$($rest)*] $yes else $no)
    };
}
