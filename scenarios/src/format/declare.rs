//! Macros that declare keys, so that each is written once for reading, writing and the schema.

/// Declares a table. Each line is the whole of one key: `name: Type = default, range;`.
/// Its comment is what editors and the manual say of the key.
///
/// Fields after `also` are the table's own business: it reads them itself.
macro_rules! table {
    (
        $(#[$meta:meta])*
        pub struct $name:ident {
            $(
                $(#[doc = $doc:literal])*
                $(#[serde $serde:tt])?
                $field:ident: $type:ty = $default:expr $(, $rule:expr)?;
            )*
        }
        $(also { $($(#[$own_meta:meta])* $own:ident: $own_type:ty = $own_default:expr;)* })?
    ) => {
        $(#[$meta])*
        #[derive(Debug, PartialEq, serde::Serialize)]
        pub struct $name {
            $($($(#[$own_meta])* pub $own: $own_type,)*)?
            $($(#[doc = $doc])* $(#[serde $serde])? pub $field: $type,)*
        }

        // A derived one is `#[inline]`, and so is compiled again wherever a scenario is cloned.
        impl Clone for $name {
            fn clone(&self) -> Self {
                Self {
                    $($($own: Clone::clone(&self.$own),)*)?
                    $($field: Clone::clone(&self.$field),)*
                }
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($($own: $own_default,)*)? $($field: $default,)* }
            }
        }

        impl $name {
            fn read_keys(&mut self, keys: &mut Keys<'_>) -> Result<(), Error> {
                $(
                    keys.describe(&[(stringify!($field), concat!($($doc),*))]);
                    keys.read(stringify!($field), &mut self.$field, &($($rule)?))?;
                )*
                Ok(())
            }
        }
    };
}

/// Reads every field of a type, `but` the one named so; a field left out does not compile.
/// The fields' comments describe the keys in the schema.
macro_rules! read_fields {
    ($keys:expr, $value:expr, $type:ident { $($field:ident $(: $rule:expr)?,)* } $(but $own:ident)?) => {{
        let $type { $($field,)* $($own: _)? } = $value;
        $(
            $keys.read(stringify!($field), $field, &($($rule)?))?;
            let comment = <$type as documented::DocumentedFields>::get_field_docs(stringify!($field));
            $keys.describe(&[(stringify!($field), comment.expect("every field has a comment"))]);
        )*
    }};
}

/// Lets a [`table!`] with no rules of its own be a field of another.
macro_rules! plain_section {
    ($name:ident) => {
        impl Section for $name {
            fn read(&mut self, keys: &mut Keys<'_>) -> Result<(), Error> {
                self.read_keys(keys)
            }
        }
    };
}

/// Lets a key hold one of `options`, each a name and its value.
macro_rules! named {
    ($type:ty, $options:expr) => {
        impl Field for $type {
            type Rule = ();

            fn read(&mut self, node: &Node, key: Key<'_>, (): &()) -> Result<(), Error> {
                *self = choose(node, key, &$options)?.1;
                Ok(())
            }

            fn schema(&self, (): &()) -> $crate::format::schema::Schema {
                $crate::format::schema::one_of($options.into_iter().map(|(name, _)| name))
            }
        }
    };
}

/// Lets a table be left out. Once it is given, its keys change `$default`, unless it has values already.
macro_rules! optional_section {
    ($name:ty, $default:expr) => {
        impl Field for Option<$name> {
            type Rule = ();

            fn read(&mut self, node: &Node, key: Key<'_>, (): &()) -> Result<(), Error> {
                Field::read(self.get_or_insert($default), node, key, &())
            }

            fn schema(&self, (): &()) -> $crate::format::schema::Schema {
                self.unwrap_or($default).schema(&())
            }
        }
    };
}

/// Lets a key hold one or several of `options`, each a name and its value.
macro_rules! several_named {
    ($type:ty, $options:expr) => {
        impl Field for Vec<$type> {
            type Rule = ();

            fn read(&mut self, node: &Node, key: Key<'_>, (): &()) -> Result<(), Error> {
                let (options, nodes) = ($options, node.one_or_more().iter());
                let chosen = nodes.map(|node| Ok(choose(node, key, &options)?.1));
                *self = chosen.collect::<Result<_, Error>>()?;
                Ok(())
            }

            fn schema(&self, (): &()) -> $crate::format::schema::Schema {
                use $crate::format::schema::{one_of, one_or_more};
                one_or_more(one_of($options.into_iter().map(|(name, _)| name)))
            }
        }
    };
}

/// Lets a key hold a list of at most `$most` tables that merge by name, each read by its `read`.
macro_rules! named_list {
    ($type:ty, $most:expr, $plural:literal) => {
        impl Field for Vec<$type> {
            type Rule = ();

            fn read(&mut self, node: &Node, key: Key<'_>, (): &()) -> Result<(), Error> {
                *self = $crate::format::keys::named_entries(
                    node,
                    key,
                    ($most, $plural),
                    <$type>::read,
                )?;
                Ok(())
            }

            fn schema(&self, (): &()) -> $crate::format::schema::Schema {
                $crate::format::schema::named_list::<Self>()
            }
        }
    };
}
