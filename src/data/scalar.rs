//! The kinds of number that files store.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// How one number is stored. It is written as `uint8`, `float32` and so on; C's names, and Rust's, are read too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", try_from = "String")]
#[allow(missing_docs)]
pub enum ScalarType {
    Uint8,
    Int8,
    Uint16,
    Int16,
    Uint32,
    Int32,
    Uint64,
    Int64,
    Float32,
    Float64,
}

/// The names of each type, the usual one first. The types are in their order of declaration.
const NAMES: [(ScalarType, &[&str]); 10] = [
    (ScalarType::Uint8, &["uint8", "u8", "uchar"]),
    (ScalarType::Int8, &["int8", "i8", "char"]),
    (ScalarType::Uint16, &["uint16", "u16", "ushort"]),
    (ScalarType::Int16, &["int16", "i16", "short"]),
    (ScalarType::Uint32, &["uint32", "u32", "uint"]),
    (ScalarType::Int32, &["int32", "i32", "int"]),
    (ScalarType::Uint64, &["uint64", "u64"]),
    (ScalarType::Int64, &["int64", "i64"]),
    (ScalarType::Float32, &["float32", "f32", "float"]),
    (ScalarType::Float64, &["float64", "f64", "double"]),
];

impl ScalarType {
    /// The size of one number, in bytes.
    pub(crate) const fn size(self) -> usize {
        match self {
            Self::Uint8 | Self::Int8 => 1,
            Self::Uint16 | Self::Int16 => 2,
            Self::Uint32 | Self::Int32 | Self::Float32 => 4,
            Self::Uint64 | Self::Int64 | Self::Float64 => 8,
        }
    }
}

impl fmt::Display for ScalarType {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(NAMES[*self as usize].1[0])
    }
}

impl FromStr for ScalarType {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = NAMES.iter().find(|(_, names)| names.iter().any(|known| known.eq_ignore_ascii_case(name.trim())));
        found.map(|&(scalar, _)| scalar).ok_or_else(|| {
            let types = NAMES.map(|(_, names)| names[0]).join(", ");
            Error::Invalid(format!("`{name}` is not a type of number; the types are {types}"))
        })
    }
}

impl TryFrom<String> for ScalarType {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        name.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_is_read_back_from_its_name() {
        for (scalar, _) in NAMES {
            let json = serde_json::to_string(&scalar).unwrap();
            assert_eq!(json, format!("\"{scalar}\""));
            assert_eq!(serde_json::from_str::<ScalarType>(&json).unwrap(), scalar);
        }
        assert_eq!("UShort".parse(), Ok(ScalarType::Uint16));
        assert!("uint12".parse::<ScalarType>().unwrap_err().to_string().contains("uint8, int8, uint16"));
    }
}
