//! Adding clip planes that pass through the content.

use glam::{DVec3, DVec4};

use super::content;
use crate::scene::{MAX_CLIP_PLANES, Pose};
use crate::{Assets, Error, Result, Scene};

/// Adds a clip plane through the content's centre, perpendicular to `axis`, that removes the half nearer the eye.
pub fn add(scene: &mut Scene, assets: &Assets, pose: Pose, axis: DVec3) -> Result<()> {
    if scene.clip.len() >= MAX_CLIP_PLANES {
        return Err(Error::Invalid(format!("A scene can have at most {MAX_CLIP_PLANES} cuts")));
    }
    let center = content::center_of(scene, assets)?;
    let normal = axis.normalize() * 1f64.copysign(axis.dot(pose.eye - center)) + 0.0;
    scene.clip.push(normal.extend(normal.dot(center)));
    Ok(())
}

/// The same plane, with a unit normal.
pub fn normalized(plane: DVec4) -> DVec4 {
    plane / plane.truncate().length()
}
