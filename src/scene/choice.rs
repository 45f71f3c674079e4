//! Settings that take one of a few words.

/// A setting with a closed set of values, spelt the same in files and flags.
pub trait Choice: Copy + PartialEq + Send + Sync + 'static {
    /// Every value, with its word.
    const ALL: &'static [(Self, &'static str)];

    /// This value's word.
    fn name(self) -> &'static str {
        Self::ALL.iter().find(|entry| entry.0 == self).map_or("", |entry| entry.1)
    }

    /// The next value, wrapping round to the first.
    fn next(self) -> Self {
        let index = Self::ALL.iter().position(|entry| entry.0 == self).unwrap_or(0);
        Self::ALL[(index + 1) % Self::ALL.len()].0
    }
}

macro_rules! choice {
    ($(#[$meta:meta])* $name:ident { $($(#[$value_meta:meta])* $value:ident = $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$value_meta])* #[serde(rename = $word)] $value,)*
        }

        impl $crate::scene::Choice for $name {
            const ALL: &'static [(Self, &'static str)] = &[$((Self::$value, $word),)*];
        }
    };
}
pub(crate) use choice;
