//! Units of length, as files spell them.

use glam::DVec3;

/// Each unit's symbol, its length in millimetres, and its other spellings. ImageJ escapes the micro sign.
const UNITS: [(&str, f64, &[&str]); 9] = [
    ("m", 1e3, &["meter"]),
    ("cm", 10.0, &["centimeter"]),
    ("mm", 1.0, &["millimeter"]),
    ("µm", 1e-3, &["um", "μm", "\\u00b5m", "\\u03bcm", "micron", "micrometer"]),
    ("nm", 1e-6, &["nanometer"]),
    ("Å", 1e-7, &["å", "a", "\\u00c5", "\\u212b", "angstrom", "ångström"]),
    ("pm", 1e-9, &["picometer"]),
    ("in", 25.4, &["inch", "inche"]),
    ("ft", 304.8, &["foot", "feet"]),
];

fn known(name: &str) -> Option<(&'static str, f64)> {
    let name = name.trim().to_lowercase().replace("metre", "meter");
    let name = name.strip_suffix('s').filter(|singular| singular.len() > 3).unwrap_or(&name);
    UNITS.iter().find(|unit| unit.0 == name || unit.2.contains(&name)).map(|unit| (unit.0, unit.1))
}

pub fn millimetres_in(unit: &str) -> Option<f64> {
    known(unit).map(|(_, length)| length)
}

/// One unit for all three axes, and the factors that convert each axis's lengths to that unit.
pub struct CommonUnit {
    pub symbol: Option<String>,
    pub factors: DVec3,
}

impl CommonUnit {
    /// `names` are the axes' units; an empty or absent name defaults to the first that is given. The common unit is the
    /// millimetre in a patient space, and otherwise that of x. An unknown unit gets a remark, and is kept by name.
    pub fn of(names: &[&str], is_anatomical: bool, remarks: &mut Vec<String>) -> Self {
        let is_named = |name: &&str| !matches!(&*name.trim().to_lowercase(), "" | "pixel" | "pixels" | "px" | "???");
        let Some(first) = names.iter().copied().find(is_named) else {
            return Self { symbol: None, factors: DVec3::ONE };
        };
        let names = [0, 1, 2].map(|axis| names.get(axis).copied().filter(is_named).unwrap_or(first));
        if let [Some(x), Some(y), Some(z)] = names.map(known) {
            let (symbol, length) = if is_anatomical { ("mm", 1.0) } else { x };
            return Self { symbol: Some(symbol.into()), factors: DVec3::new(x.1, y.1, z.1) / length };
        }
        let unknown: String =
            names.into_iter().find(|name| known(name).is_none()).unwrap_or(first).chars().take(16).collect();
        remarks
            .push(format!("gives lengths in `{unknown}`, which is no known unit; its numbers are used as they are."));
        Self { symbol: Some(if names == [first; 3] { unknown } else { "units".into() }), factors: DVec3::ONE }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_are_known_and_an_unknown_unit_is_never_taken_for_millimetres() {
        for name in ["um", "µm", "μm", "\\u00B5m", "Microns", "micrometre", "micrometers"] {
            assert_eq!(known(name), Some(("µm", 1e-3)), "{name}");
        }
        let mut remarks = Vec::new();
        let unit = CommonUnit::of(&["ms"], true, &mut remarks);
        assert_eq!((unit.symbol.as_deref(), unit.factors, remarks.len()), (Some("ms"), DVec3::ONE, 1));
    }
}
