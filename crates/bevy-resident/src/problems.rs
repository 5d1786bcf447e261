//! Logging an error only once, although a system meets it in every frame.

use std::collections::HashSet;
use std::fmt::Display;

use bevy::prelude::*;

/// The operations whose last attempt failed, each by its entity and its description.
#[derive(Default)]
pub(crate) struct Problems(HashSet<(Option<Entity>, &'static str)>);

impl Problems {
    /// Returns the value of `result`, or logs its error unless `what` of `entity` failed last time too.
    pub(crate) fn check<T>(
        &mut self,
        entity: impl Into<Option<Entity>>,
        what: &'static str,
        result: Result<T, impl Display>,
    ) -> Option<T> {
        let entity = entity.into();
        match (&result, entity) {
            (Ok(_), _) => drop(self.0.remove(&(entity, what))),
            (Err(_), _) if !self.0.insert((entity, what)) => {}
            (Err(error), Some(entity)) => error!("{what} of entity {entity}: {error}"),
            (Err(error), None) => error!("{what}: {error}"),
        }
        result.ok()
    }
}
