//! Undo and redo.

use std::collections::VecDeque;

use crate::Scene;
use crate::viewer::editing::Direction;
use crate::viewer::files::SharedSource;

const MAX_STEPS: usize = 500;

/// A scene is stored with its source, so that after undoing an Open, Save cannot overwrite the other scene's file.
#[derive(Clone)]
pub struct Step {
    pub scene: Scene,
    pub source: SharedSource,
}

/// Undo does not change the animation's time, so a scene that merely plays has nothing to undo.
pub struct History {
    past: VecDeque<Step>,
    present: Step,
    future: Vec<Step>,
}

impl History {
    pub fn new(present: Step) -> Self {
        Self { past: VecDeque::new(), present, future: Vec::new() }
    }

    /// Adds an undo step, if the scene has changed since the last step.
    pub fn record(&mut self, scene: &Scene, source: &SharedSource) {
        self.present.scene.time = scene.time;
        let is_changed = self.present.scene != *scene;
        let last = std::mem::replace(&mut self.present, Step { scene: scene.clone(), source: source.clone() });
        if is_changed {
            if self.past.len() == MAX_STEPS {
                self.past.pop_front();
            }
            self.past.push_back(last);
            self.future.clear();
        }
    }

    pub fn peek(&self, direction: Direction) -> Option<&Step> {
        match direction {
            Direction::Undo => self.past.back(),
            Direction::Redo => self.future.last(),
        }
    }

    pub fn go(&mut self, direction: Direction) -> Option<Step> {
        let mut step = self.peek(direction)?.clone();
        if SharedSource::ptr_eq(&step.source, &self.present.source) {
            step.scene.time = self.present.scene.time;
        }
        let left = std::mem::replace(&mut self.present, step.clone());
        if direction == Direction::Undo {
            self.past.pop_back();
            self.future.push(left);
        } else {
            self.future.pop();
            self.past.push_back(left);
        }
        Some(step)
    }
}
