//! A statement's parameters. Each states its type, so that the statement need not be prepared first.

use std::time::SystemTime;

use tokio_postgres::types::{ToSql, Type};

pub trait Parameter: ToSql + Sync {
    fn sql_type(&self) -> Type;
}

/// A Rust type that is always sent as the same Postgres type.
pub trait SqlType {
    fn of_type() -> Type;
}

impl<T: SqlType + ToSql + Sync> Parameter for T {
    fn sql_type(&self) -> Type {
        T::of_type()
    }
}

macro_rules! sql_types {
    ($($rust:ty as $sql:ident),+) => {$(
        impl SqlType for $rust {
            fn of_type() -> Type {
                Type::$sql
            }
        }
    )+};
}

sql_types!(
    bool as BOOL,
    i32 as INT4,
    i64 as INT8,
    str as TEXT,
    String as TEXT,
    SystemTime as TIMESTAMPTZ
);

impl<T: SqlType + ?Sized> SqlType for &T {
    fn of_type() -> Type {
        T::of_type()
    }
}

impl<T: SqlType> SqlType for Option<T> {
    fn of_type() -> Type {
        T::of_type()
    }
}

impl<T: SqlType> SqlType for Vec<T> {
    fn of_type() -> Type {
        array_of(&T::of_type())
    }
}

pub(crate) fn array_of(element: &Type) -> Type {
    match *element {
        Type::BOOL => Type::BOOL_ARRAY,
        Type::BYTEA => Type::BYTEA_ARRAY,
        Type::INT4 => Type::INT4_ARRAY,
        Type::INT8 => Type::INT8_ARRAY,
        Type::JSONB => Type::JSONB_ARRAY,
        Type::NUMERIC => Type::NUMERIC_ARRAY,
        Type::TEXT => Type::TEXT_ARRAY,
        Type::TIMESTAMPTZ => Type::TIMESTAMPTZ_ARRAY,
        Type::UUID => Type::UUID_ARRAY,
        _ => unreachable!("no column or parameter is a {element}"),
    }
}

/// As the driver takes them.
pub(super) fn typed<'a>(parameters: &[&'a dyn Parameter]) -> Vec<(&'a (dyn ToSql + Sync), Type)> {
    let pairs = parameters
        .iter()
        .map(|&value| (value as &(dyn ToSql + Sync), value.sql_type()));
    pairs.collect()
}
