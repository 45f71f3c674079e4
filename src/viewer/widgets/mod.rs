//! The look and the small parts that the panels, the overlay and the dialogs share.

pub mod cards;
pub mod icons;
pub mod theme;
