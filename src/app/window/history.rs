//! Undo and redo.

use std::collections::VecDeque;

use super::files::SharedSource;
use crate::Scene;

const MOST_STEPS: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Direction {
    Undo,
    Redo,
}

/// A scene goes with its source, so that undoing an Open never has one scene saved over another's file.
#[derive(Clone)]
pub(super) struct Step {
    pub scene: Scene,
    pub source: SharedSource,
}

/// Time is no part of it: a scene that merely plays has nothing to undo.
pub(super) struct History {
    past: VecDeque<Step>,
    present: Step,
    future: Vec<Step>,
}

impl History {
    pub fn new(present: Step) -> Self {
        Self { past: VecDeque::new(), present, future: Vec::new() }
    }

    /// Makes a step of whatever has changed since the last one.
    pub fn record(&mut self, scene: &Scene, source: &SharedSource) {
        self.present.scene.time = scene.time;
        let is_changed = self.present.scene != *scene;
        let last = std::mem::replace(&mut self.present, Step { scene: scene.clone(), source: source.clone() });
        if is_changed {
            if self.past.len() == MOST_STEPS {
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
        match direction {
            Direction::Undo => self.future.extend(self.past.pop_back().map(|_| left)),
            Direction::Redo => self.past.extend(self.future.pop().map(|_| left)),
        }
        Some(step)
    }
}
