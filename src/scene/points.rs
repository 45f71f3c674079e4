//! A transfer function that the scene itself holds.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::data::TransferFunction;
use crate::{Error, Result};

/// A transfer function, written out point by point. Clones share it, so a renderer uploads it once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub struct TransferPoints(Arc<TransferFunction>);

impl TransferPoints {
    /// Fails as [`TransferFunction::validate`] does.
    pub fn new(function: TransferFunction) -> Result<Self> {
        function.validate()?;
        Ok(Self(Arc::new(function)))
    }

    /// The function.
    pub fn function(&self) -> &Arc<TransferFunction> {
        &self.0
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    colors: Vec<[f32; 4]>,
    opacities: Vec<(f32, f32)>,
}

impl TryFrom<Written> for TransferPoints {
    type Error = Error;

    fn try_from(Written { colors, opacities }: Written) -> Result<Self> {
        let colors = colors.into_iter().map(|[value, color @ ..]| (value, color.into())).collect();
        Self::new(TransferFunction { colors, opacities })
    }
}

impl From<TransferPoints> for Written {
    fn from(TransferPoints(function): TransferPoints) -> Self {
        let colors = function.colors.iter().map(|&(value, color)| [value, color.x, color.y, color.z]).collect();
        Self { colors, opacities: function.opacities.clone() }
    }
}

#[cfg(test)]
mod tests {
    use crate::Scene;

    fn read(colors: &str, opacities: &str) -> crate::Result<Scene> {
        Scene::from_toml(&format!("[[volume]]\npath = 'v'\npoints = {{ colors = {colors}, opacities = {opacities} }}"))
    }

    #[test]
    fn points_survive_being_written_and_read() {
        let scene = read("[[-1000, 0, 0.1, 1], [0.3, 1, 1, 1]]", "[[5, 0], [5, 0.7]]").unwrap();
        assert_eq!(scene.volumes[0].points.as_ref().unwrap().function().sample(6.0).w, 0.7);
        assert_eq!(Scene::from_toml(&scene.to_toml().unwrap()).unwrap(), scene);
    }

    #[test]
    fn senseless_points_are_refused() {
        for (colors, opacities, expected) in [
            ("[]", "[[0, 1]]", "colors needs at least one point"),
            ("[[0, 255, 0, 0]]", "[[0, 1]]", "from 0 to 1"),
            ("[[0, 1, 0, 0]]", "[[nan, 1]]", "a finite value"),
            ("[[0, 1, 0, 0]]", "[[2, 1], [1, 0]]", "opacities must be in rising order"),
        ] {
            let message = read(colors, opacities).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
