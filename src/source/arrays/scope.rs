//! The other arrays of a file, as seen from the one that holds the data.

use super::contents::{Array, Contents};
use super::field::{Axes, Field};
use super::roles::parent;
use super::select::Entry;
use crate::error::Result;
use crate::source::Request;

/// A file with its data chosen.
pub struct Scope<'a> {
    pub contents: &'a Contents,
    pub entries: &'a [Entry],
    /// At least one, all of one shape.
    pub chosen: &'a [Entry],
    pub request: &'a Request<'a>,
}

/// An array that may describe the data, and its place in the file's list.
pub type Sibling<'a> = (usize, &'a Array);

impl<'a> Scope<'a> {
    /// The first array of the data.
    pub fn data(&self) -> &'a Array {
        self.chosen[0].first(self.contents)
    }

    /// The real arrays that pass `test` and are not the data, those in the nearest group first.
    pub fn siblings(&self, test: impl Fn(&Array) -> bool) -> Vec<Sibling<'a>> {
        let is_data = |entry: &Entry| self.chosen.iter().any(|chosen| chosen.members[0] == entry.members[0]);
        let others = self.entries.iter().filter(|entry| !is_data(entry));
        let others = others.map(|entry| (entry.members[0], entry.first(self.contents)));
        let mut found: Vec<_> =
            others.filter(|(_, array)| !array.complex && array.count() > 0 && test(array)).collect();
        let home = parent(&self.data().name);
        found.sort_by_key(|(_, array)| {
            let group = parent(&array.name);
            let shared = group.bytes().zip(home.bytes()).take_while(|(a, b)| a == b).count();
            (!home.starts_with(group), home.len() - shared, group.len())
        });
        found
    }

    /// The array that holds the positions along a named axis of the data.
    pub fn scale(&self, axis: usize) -> Option<Sibling<'a>> {
        let (data, name) = (self.data(), self.data().dimension(axis)?);
        let fits = |array: &Array| array.name == name && array.shape == [data.shape[axis]];
        self.contents.arrays.iter().enumerate().find(|(_, array)| fits(array))
    }

    /// All values of each real array, with its last axis varying fastest.
    pub fn values_of(&self, indices: &[usize]) -> Result<Vec<Vec<f64>>> {
        let quiet = self.request.progress.quiet();
        let loaded = self.contents.archive.load(indices, &Request { progress: &quiet, ..*self.request })?;
        let values = |(index, parts): (&usize, Vec<_>)| {
            let array = &self.contents.arrays[*index];
            let space = (0..array.shape.len()).rev().filter(|axis| array.shape[*axis] > 1).collect();
            let field =
                Field::new(array, &parts[..1], &Axes { space, ..Axes::default() }, 0, self.contents.habit);
            let mut values = vec![0.0; array.count()];
            field.read(0..array.count(), 0..1, &mut values, array.count())?;
            Ok(values)
        };
        indices.iter().zip(loaded).map(values).collect()
    }

    pub fn values(&self, index: usize) -> Result<Vec<f64>> {
        Ok(self.values_of(&[index])?.concat())
    }
}
