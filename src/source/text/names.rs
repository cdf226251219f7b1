//! What the name of a column says about it.

use super::number::is_any;

/// What a column is for, going by its name alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Time,
    /// Year, month, day, hour, minute or second, from 0.
    Calendar(usize),
    /// It may count the rows.
    Index,
    /// x, y or z, from 0.
    Coordinate(usize),
    /// It may say where a row of a long table was measured.
    Location,
    /// It describes the measurement, and is none itself.
    Flag(Flag),
    Data,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    ValidIfPositive,
    ValidIfZero,
    Remark,
}

const TIME: [&str; 15] = [
    "time",
    "times",
    "timestamp",
    "datetime",
    "date",
    "elapsed",
    "epoch",
    "zeit",
    "datum",
    "temps",
    "tiempo",
    "tempo",
    "fecha",
    "tijd",
    "solutiontime",
];
const INDEX: [&str; 18] = [
    "",
    "#",
    "index",
    "idx",
    "i",
    "k",
    "n",
    "no",
    "nr",
    "id",
    "row",
    "frame",
    "step",
    "timestep",
    "sample",
    "record",
    "iteration",
    "iter",
];
const LOCATION: [&str; 11] = [
    "location", "sensor", "station", "site", "channel", "node", "point", "probe", "cell", "variable", "name",
];
const COORDINATES: [&[&str]; 3] = [&["x", "lon", "longitude"], &["y", "lat", "latitude"], &["z"]];
const POSITION: [&str; 7] =
    ["points", "coordinate", "coordinates", "coord", "position", "pos", "cellcenters"];
/// Spellings of each unit of time; the first is the one that the rest of the program understands.
const TIME_UNITS: [&[&str]; 10] = [
    &["years", "year", "yr", "yrs"],
    &["months", "month"],
    &["days", "day", "d"],
    &["hours", "hour", "h", "hr", "hrs"],
    &["minutes", "minute", "min", "mins"],
    &["s", "second", "seconds", "sec", "secs"],
    &["ms", "msec", "millis", "milliseconds"],
    &["µs", "μs", "us", "microseconds"],
    &["ns", "nanoseconds"],
    &["weeks", "week"],
];
const UNITS: [&str; 20] = [
    "m", "mm", "cm", "km", "px", "pixel", "K", "degC", "V", "mV", "A", "mA", "Pa", "kPa", "bar", "N", "Hz",
    "kg", "rad", "deg",
];

/// The words of a name, in lower case.
fn words(name: &str) -> Vec<String> {
    name.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

pub fn role(name: &str) -> Role {
    // A wide table numbers its columns by the thousand, and no name below ends in two digits.
    if name.bytes().rev().take_while(u8::is_ascii_digit).count() > 1 {
        return Role::Data;
    }
    let words = words(name);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let axis = |word: &str| COORDINATES.iter().position(|names| names.contains(&word));
    let joined = words.concat();
    let calendar = TIME_UNITS[..6].iter().position(|names| joined.len() > 2 && names.contains(&&*joined));
    if let Some(part) = calendar {
        return Role::Calendar(part);
    }
    let coordinate = match words[..] {
        [word] => axis(word).or_else(|| axis(POSITION.iter().find_map(|prefix| word.strip_prefix(prefix))?)),
        [kind, word] if POSITION.contains(&kind) => axis(word).or(word.parse().ok().filter(|axis| *axis < 3)),
        [word, kind] if POSITION.contains(&kind) || UNITS[..6].contains(&kind) => axis(word),
        _ => None,
    };
    if let Some(axis) = coordinate {
        return Role::Coordinate(axis);
    }
    let qualifies = |word: &&str| {
        TIME.contains(word)
            || time_unit(word).is_some()
            || ["in", "utc", "local", "stamp", "unix", "relative", "flow", "simulation"].contains(word)
    };
    match (&words[..], joined.as_str()) {
        // A capital T is as often a temperature.
        (["t", rest @ ..], _) if name.starts_with('t') && rest.iter().all(qualifies) => Role::Time,
        _ if words.iter().all(qualifies) && words.iter().any(|word| TIME.contains(word)) => Role::Time,
        (_, "millis" | "milliseconds" | "xvalue") => Role::Time,
        (["unnamed", _] | ["frame" | "sample" | "row" | "step", "number" | "no" | "index" | "id"], _) => {
            Role::Index
        }
        (_, "nodenumber" | "cellnumber") => Role::Index,
        (_, word) if INDEX.contains(&word) => Role::Index,
        ([word] | [word, "id" | "name" | "no" | "number"], _) if LOCATION.contains(word) => Role::Location,
        (_, "chc" | "valid" | "isvalid" | "vtkvalidpointmask") => Role::Flag(Flag::ValidIfPositive),
        (_, "mask" | "masked") => Role::Flag(Flag::ValidIfZero),
        (_, "flag" | "flags" | "status" | "s2n" | "snr" | "sig2noise" | "vectortype") => {
            Role::Flag(Flag::Remark)
        }
        (_, word) if word.starts_with("vtk") => Role::Flag(Flag::Remark),
        _ => Role::Data,
    }
}

/// Whether an index with this name numbers the frames, and not the rows or the locations.
pub fn counts_frames(name: &str) -> bool {
    let is_frame = |word: &String| ["frame", "step", "timestep", "iteration", "iter"].contains(&&**word);
    role(name) == Role::Index && words(name).iter().any(is_frame)
}

/// Whether a name is that of time with a short label: `Time A`, `time_2`, `time.1` or `Time2`.
pub fn is_labelled_time(name: &str) -> bool {
    let label = name.get(..4).filter(|start| start.eq_ignore_ascii_case("time")).map(|_| &name[4..]);
    label.is_some_and(|label| (1..=4).contains(&label.len()) && !label.starts_with(char::is_alphabetic))
}

/// The usual spelling of a unit of time.
pub fn time_unit(word: &str) -> Option<&'static str> {
    TIME_UNITS.iter().find(|names| is_any(word, names)).map(|names| names[0])
}

/// The unit of time that a name such as `time_ms` or `Year` holds.
pub fn time_unit_in(name: &str) -> Option<&'static str> {
    words(name).iter().rev().find_map(|word| time_unit(word))
}

/// Splits `u (m/s)`, `u [m/s]`, `t / s` or `X pixel` into a name and a unit.
pub fn split_unit(title: &str) -> (&str, Option<&str>) {
    let bracketed = || title.strip_suffix([')', ']'])?.rsplit_once(['(', '[']);
    let trailing = || title.rsplit_once(' ').filter(|(_, unit)| unit.len() > 1 && is_unit(unit));
    let timed = || title.split_once('/').filter(|(name, _)| role(name) == Role::Time);
    // The brackets of `u[0]` are part of its name.
    let is_word = |unit: &str| !unit.chars().all(|c| c.is_ascii_digit() || c == ',');
    match bracketed().or_else(timed).or_else(trailing) {
        Some((name, unit)) if !name.trim().is_empty() && is_word(unit) => (name.trim(), Some(unit.trim())),
        _ => (title, None),
    }
}

/// Whether a cell above the data is more likely a unit than a name.
pub fn is_unit(cell: &str) -> bool {
    cell.starts_with(['(', '[', '°', '%'])
        || UNITS.contains(&cell)
        || (cell.len() < 4 && time_unit(cell).is_some())
        || cell.split_once('/').is_some_and(|(top, bottom)| top.len() < 6 && bottom.len() < 4)
}

/// The vector that a column is a component of: `U` for `U:0`, `Ux` and `U_y`, and nothing for `u`, `v` and `w`.
pub fn vector(name: &str) -> Option<&str> {
    if is_any(name, &["u", "v", "w"]) {
        return Some("");
    }
    let indexed = || name.strip_suffix(['0', '1', '2'])?.strip_suffix([':', '_']);
    let lettered = || name.strip_suffix(['x', 'y', 'z', 'X', 'Y', 'Z', 'u', 'v', 'w']);
    indexed().or_else(lettered).map(|stem| stem.trim_end_matches([' ', '_', '-', ':']))
}

/// Whether a cell announces a row of totals.
pub fn is_summary(cell: &str) -> bool {
    let words = ["total", "totals", "grand total", "sum", "mean", "average", "min", "max", "std", "summe"];
    let statistics =
        ["avg", "median", "minimum", "maximum", "sd", "stdev", "stddev", "std dev", "sem", "variance"];
    let cell = cell.trim_end_matches([':', '.']);
    is_any(cell, &words) || is_any(cell, &statistics)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_recognised_with_their_units() {
        for title in ["t", "Time (s)", "time_ms", "Elapsed time [min]", "t/s", "Date/Time"] {
            assert_eq!(role(split_unit(title).0), Role::Time, "{title}");
        }
        for title in ["T", "T (K)", "t1", "t_inlet", "rise time", "x1", "u[0]"] {
            assert_eq!(role(split_unit(title).0), Role::Data, "{title}");
        }
        for title in ["Y pixel", "Points:1", "y [mm]", "y-coordinate", "CoordinateY", "lat"] {
            assert_eq!(role(split_unit(title).0), Role::Coordinate(1), "{title}");
        }
    }
}
