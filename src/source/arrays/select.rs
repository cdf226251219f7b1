//! Which arrays of a file are the data.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::contents::{Array, Contents};
use super::roles::{self, leaf, parent};
use crate::error::{Error, Result};
use crate::source::names::{self, Numbered};
use crate::source::{list_text, shape_text};

/// Fewer numbered arrays than this are more likely components, as `u1`, `u2`, `u3` are.
const FEWEST_FRAMES: usize = 4;

/// What `--var` can name: an array, or numbered arrays that hold a frame each.
#[derive(Clone, Debug)]
pub struct Entry {
    /// With `*` for the numbers of a series.
    pub name: String,
    /// Places in the file's list, in the order of time.
    pub members: Vec<usize>,
}

impl Entry {
    pub fn is_series(&self) -> bool {
        self.members.len() > 1
    }

    pub fn first<'a>(&self, contents: &'a Contents) -> &'a Array {
        &contents.arrays[self.members[0]]
    }

    /// With the frames first, for a series.
    pub fn shape(&self, contents: &Contents) -> Vec<usize> {
        let frames = self.is_series().then_some(self.members.len());
        frames.into_iter().chain(self.first(contents).shape.iter().copied()).collect()
    }
}

/// The arrays whose names differ only in their numbers, in the order of those.
fn numbered(contents: &Contents) -> Vec<Entry> {
    let mut groups: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    let is_whole = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let homes: HashSet<&str> = contents
        .arrays
        .iter()
        .filter(|array| is_whole(leaf(&array.name)))
        .map(|array| parent(&array.name))
        .collect();
    // FEniCSx names its frames by their times, with an underscore for the point: 0, 0_05, 0_1.
    let name = |index: &usize| {
        let name = &contents.arrays[*index].name;
        match leaf(name)
            .split_once('_')
            .filter(|(a, b)| is_whole(a) && is_whole(b) && homes.contains(parent(name)))
        {
            Some((whole, fraction)) => format!("{}{whole}.{fraction}", parent(name)),
            None => name.clone(),
        }
    };
    for index in 0..contents.arrays.len() {
        groups.entry(Numbered::new(&name(&index), true).pattern).or_default().push(index);
    }
    let entry = |members: Vec<usize>| {
        let members = names::sort(members, name);
        Entry { name: names::wildcard(&members.iter().map(name).collect::<Vec<_>>()), members }
    };
    groups.into_values().map(entry).collect()
}

/// Everything in the file, with series of frames gathered.
pub fn entries(contents: &Contents) -> Vec<Entry> {
    let single = |index: usize| Entry { name: contents.arrays[index].name.clone(), members: vec![index] };
    let mut entries = Vec::new();
    let clocks = contents.arrays.iter().filter(|array| array.rank() == 1 && super::time::holds_times(array));
    let records: HashSet<usize> = clocks.map(Array::count).collect();
    for entry in numbered(contents) {
        let first = entry.first(contents);
        let has_time = super::time::marked_axis(contents, first).is_some() && first.rank() > 0;
        // Numbered sensors or trials are each as long as the time vector.
        let is_record =
            !records.contains(&entry.members.len()) && first.shape.iter().any(|n| records.contains(n));
        let alike =
            entry.members.iter().filter(|index| contents.arrays[**index].shape == first.shape).count();
        match alike >= FEWEST_FRAMES && !has_time && !is_record {
            true => entries.push(entry),
            false => entries.extend(entry.members.into_iter().map(single)),
        }
    }
    entries.sort_by_key(|entry| entry.members[0]);
    entries
}

/// The entries that could be the data.
pub fn candidates<'a>(contents: &Contents, entries: &'a [Entry]) -> Vec<&'a Entry> {
    let attributes = contents.arrays.iter().flat_map(|array| {
        ["bounds", "climatology", "coordinates"].into_iter().filter_map(|name| array.attributes.text(name))
    });
    let referenced: HashSet<&str> = attributes.flat_map(str::split_whitespace).collect();
    let size = |entry: &Entry| entry.first(contents).count().saturating_mul(entry.members.len());
    let rank = |entry: &Entry| entry.first(contents).rank() + usize::from(entry.is_series());
    let mut all: Vec<&Entry> = entries.iter().filter(|entry| size(entry) > 1).collect();
    // Each test narrows the choice, unless it would leave nothing.
    let narrow = |all: &mut Vec<&Entry>, keep: &dyn Fn(&Entry) -> bool| {
        let narrows = all.iter().any(|entry| keep(entry));
        all.retain(|entry| !narrows || keep(entry));
        narrows
    };
    narrow(&mut all, &|entry| {
        let bounds = entry.name.ends_with("_bnds") || entry.name.ends_with("_bounds");
        !bounds && !entry.first(contents).is_scale() && !referenced.contains(leaf(&entry.name))
    });
    narrow(&mut all, &|entry| {
        entry.first(contents).rank() > 1 || !super::time::holds_times(entry.first(contents))
    });
    let in_time =
        narrow(&mut all, &|entry| super::time::marked_axis(contents, entry.first(contents)).is_some());
    narrow(&mut all, &|entry| rank(entry) > 1);
    let largest = all.iter().map(|entry| size(entry)).max().unwrap_or(0);
    narrow(&mut all, &|entry| size(entry) == largest || !roles::is_support(entry.first(contents)));
    narrow(&mut all, &|entry| in_time || size(entry) >= largest / 8);
    // Meshes of x and y are as large as the single frame that they belong to.
    let has = |direction| all.iter().any(|entry| roles::direction(entry.first(contents)) == Some(direction));
    if has(roles::Direction::X) && has(roles::Direction::Y) {
        narrow(&mut all, &|entry| rank(entry) == 1 || roles::direction(entry.first(contents)).is_none());
    }
    all
}

/// The entries that `wanted` names, or else the only one that could be the data.
pub fn choose(path: &Path, contents: &Contents, entries: &[Entry], wanted: &[String]) -> Result<Vec<Entry>> {
    let chosen: Vec<Entry> = match wanted {
        [] => automatic(path, contents, entries)?,
        _ => wanted.iter().map(|name| find(contents, entries, name)).collect::<Result<_>>()?,
    };
    let shape = chosen[0].shape(contents);
    for entry in &chosen {
        let differs = |index: &&usize| contents.arrays[**index].shape != entry.first(contents).shape;
        if let Some(odd) = entry.members.iter().find(differs).map(|index| &contents.arrays[*index]) {
            let (first, name) = (entry.first(contents), &odd.name);
            let (odd, usual) = (shape_text(&odd.shape), shape_text(&first.shape));
            return Err(Error::invalid(format!(
                "frames differ in size: {name} has {odd}, but {} has {usual}",
                first.name
            )));
        }
        if entry.shape(contents) != shape || entry.is_series() != chosen[0].is_series() {
            return Err(Error::invalid(format!(
                "variables must have one shape, but {} has {} and {} has {}",
                chosen[0].name,
                shape_text(&shape),
                entry.name,
                shape_text(&entry.shape(contents))
            )));
        }
    }
    let axes = |entry: &Entry| &entry.first(contents).dimensions;
    let turned = |entry: &&Entry| {
        axes(entry) != axes(&chosen[0])
            && axes(entry).iter().all(|name| !name.is_empty() && axes(&chosen[0]).contains(name))
    };
    if let Some(entry) = chosen.iter().filter(|entry| !axes(entry).is_empty()).find(turned) {
        let [first, other] =
            [&chosen[0], entry].map(|entry| format!("{} has ({})", entry.name, axes(entry).join(", ")));
        return Err(Error::invalid(format!(
            "variables must have their axes in one order, but {first} and {other}"
        )));
    }
    if shape.contains(&0) {
        return Err(Error::invalid(format!(
            "{} is empty: its shape is {}",
            chosen[0].name,
            shape_text(&shape)
        )));
    }
    Ok(chosen)
}

fn automatic(path: &Path, contents: &Contents, entries: &[Entry]) -> Result<Vec<Entry>> {
    let found = candidates(contents, entries);
    let is_channel = |entry: &&Entry| {
        !entry.is_series()
            && entry.first(contents).rank() == 1
            && entry.shape(contents) == found[0].shape(contents)
    };
    match (entries, &found[..]) {
        ([only], _) => Ok(vec![only.clone()]),
        (_, []) => {
            let skipped = contents.skipped.iter().map(|(name, why)| format!("{name} is {why}"));
            let why = if contents.skipped.is_empty() {
                String::new()
            } else {
                format!(" ({})", list_text(skipped))
            };
            Err(Error::invalid(format!("the file holds no array of numbers{why}")))
        }
        // Vectors of one length are the columns of a table.
        _ if found.len() == 1 || found.iter().all(is_channel) => Ok(found.into_iter().cloned().collect()),
        _ => Err(Error::AmbiguousVariable {
            path: path.into(),
            candidates: found.iter().map(|entry| entry.name.clone()).collect(),
        }),
    }
}

/// The entry of this name. The groups that hold it may be left out where that leaves one answer.
pub fn find(contents: &Contents, entries: &[Entry], name: &str) -> Result<Entry> {
    let name = name.trim_start_matches('/');
    // MATLAB's fields are separated by dots, whichever version stores them.
    let same = |other: &str| other == name || other.replace('.', "/") == name;
    if let Some(index) = contents.arrays.iter().position(|array| same(&array.name)) {
        return Ok(Entry { name: contents.arrays[index].name.clone(), members: vec![index] });
    }
    if let Some(series) = numbered(contents).into_iter().find(|entry| same(&entry.name)) {
        return Ok(series);
    }
    if let Some((_, why)) = contents.skipped.iter().find(|(other, _)| same(other)) {
        return Err(Error::invalid(format!("{name} cannot be read: it is {why}")));
    }
    let in_cell = |entry: &Entry| entry.name.strip_suffix("{*}") == Some(name);
    let matches: Vec<&Entry> =
        entries.iter().filter(|entry| leaf(&entry.name) == name || in_cell(entry)).collect();
    let names = |entries: &[&Entry]| list_text(entries.iter().map(|entry| entry.name.clone()));
    match &matches[..] {
        [only] => Ok((*only).clone()),
        [] => Err(Error::invalid(format!(
            "there is no variable {name}; the file holds {}",
            names(&entries.iter().collect::<Vec<_>>())
        ))),
        _ => Err(Error::invalid(format!(
            "several variables are called {name}; name one of {}",
            names(&matches)
        ))),
    }
}
