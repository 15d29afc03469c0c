//! How the API spells absence: a missing field, `null` and the zero value are all alike.

use serde::{Deserialize, Deserializer};

pub(crate) fn null_as_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares structs whose fields are all optional on the wire and named in camel case.
macro_rules! api_structs {
    ($($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field:ident: $type:ty,)*
    })*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "camelCase", expecting = "an object")]
        $(#[$meta])*
        $vis struct $name {$(
            $(#[$field_meta])*
            #[serde(
                default,
                deserialize_with = "crate::wire::null_as_default",
                skip_serializing_if = "crate::wire::is_default"
            )]
            pub $field: $type,
        )*}
    )*};
}

/// Declares string enumerations. The first value is the API's default.
macro_rules! api_enums {
    ($($(#[$meta:meta])* pub enum $name:ident { $first:ident = $first_text:literal $(, $value:ident = $text:literal)* $(,)? })*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            #[default]
            #[serde(rename = $first_text, alias = "")]
            $first,
            $(#[serde(rename = $text)] $value,)*
        }

        impl $name {
            pub fn as_str(self) -> &'static str {
                match self {
                    Self::$first => $first_text,
                    $(Self::$value => $text,)*
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.as_str())
            }
        }
    )*};
}
