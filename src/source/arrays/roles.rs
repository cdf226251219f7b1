//! What the name and attributes of an array say about its role.

use super::contents::Array;
use crate::clock::units;

/// The last part of a name such as `flow/u` or `data.u`.
pub fn leaf(name: &str) -> &str {
    // The dot of `t0.25` separates nothing.
    let separates =
        |(i, mark): &(usize, &str)| *mark == "/" || !name[i + 1..].starts_with(|c: char| c.is_ascii_digit());
    name.rmatch_indices(['/', '.']).find(separates).map_or(name, |(i, _)| &name[i + 1..])
}

/// What comes before the [`leaf`].
pub fn parent(name: &str) -> &str {
    &name[..name.len() - leaf(name).len()]
}

/// A name in lower case, without underscores and without an ending such as that of `t_vec` or `xs`.
fn core(name: &str) -> String {
    // The cells of a MATLAB cell array have the role of the whole.
    let name = leaf(name).split('{').next().unwrap_or_default().to_lowercase().replace(['_', '-', ' '], "");
    let endings = ["vector", "vec", "star", "span", "eval", "grid", "axis", "coordinate", "coords", "coord"];
    let endings = endings.iter().chain(&["values", "vals", "array", "list", "stamps", "stamp", "s"]);
    let core =
        endings.into_iter().find_map(|ending| name.strip_suffix(ending).filter(|core| !core.is_empty()));
    core.unwrap_or(&name).into()
}

pub fn is_time_name(name: &str) -> bool {
    let known = [
        "t",
        "tt",
        "tout",
        "time",
        "validtime",
        "timecounter",
        "oceantime",
        "xtime",
        "date",
        "datetime",
        "year",
    ];
    known.contains(&&*core(name)) || leaf(name).eq_ignore_ascii_case("timestamps")
}

/// Whether a dimension of this name runs over frames.
pub fn is_time_dimension(name: &str) -> bool {
    is_time_name(name) || ["nt", "frame", "snapshot", "step", "timestep", "record"].contains(&&*core(name))
}

/// Whether the CF conventions mark an array as holding times.
pub fn is_marked_time(array: &Array) -> bool {
    let text = |name| array.attributes.text(name).unwrap_or_default();
    let dated = text("units").to_lowercase().contains(" since ") || units::is_absolute(text("units"));
    text("axis") == "T" || text("standard_name") == "time" || dated
}

pub fn is_step_name(name: &str) -> bool {
    let name = leaf(name).to_lowercase().replace('_', "");
    ["dt", "deltat", "timestep"].contains(&&*name)
}

/// Names of a number of frames per second.
pub fn is_rate_name(name: &str) -> bool {
    let name = leaf(name).to_lowercase().replace('_', "");
    ["fs", "fps", "srate", "framerate", "samplerate", "samplingrate"].contains(&&*name)
}

/// A direction in space, in the order of a grid's axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    Z,
    Y,
    X,
}

pub fn direction_of_name(name: &str) -> Option<Direction> {
    match &*core(name) {
        "x" | "xx" | "lon" | "longitude" | "rlon" => Some(Direction::X),
        "y" | "yy" | "lat" | "latitude" | "rlat" => Some(Direction::Y),
        "z" | "zz" | "depth" | "lev" | "level" | "plev" => Some(Direction::Z),
        _ => None,
    }
}

pub fn direction(array: &Array) -> Option<Direction> {
    match (array.attributes.text("axis"), array.attributes.unit()) {
        (Some("X"), _) | (_, Some("degrees_east")) => Some(Direction::X),
        (Some("Y"), _) | (_, Some("degrees_north")) => Some(Direction::Y),
        (Some("Z"), _) => Some(Direction::Z),
        _ => direction_of_name(&array.name),
    }
}

/// Whether it holds latitudes, by the names that weather and ocean models give their meshes.
pub fn is_latitude(array: &Array) -> bool {
    ["lat", "latitude", "xlat", "navlat", "latrho", "tlat"].contains(&&*core(&array.name))
        || matches!(array.attributes.unit(), Some("degrees_north" | "degree_north"))
}

pub fn is_longitude(array: &Array) -> bool {
    ["lon", "longitude"].contains(&&*core(&array.name)) || array.attributes.unit() == Some("degrees_east")
}

/// Whether it could be a list of points, with a column or a row for each of x and y.
pub fn is_point_list(array: &Array) -> bool {
    let named =
        ["x", "xy", "coord", "coordinate", "point", "node", "po", "position"].contains(&&*core(&array.name));
    named && array.shape.len() == 2 && array.shape.contains(&2)
}

/// Whether its name says that it describes other data.
pub fn is_support(array: &Array) -> bool {
    let other = ["mask", "area", "weight", "volume"].contains(&&*core(&array.name));
    other
        || is_time_name(&array.name)
        || is_marked_time(array)
        || direction(array).is_some()
        || is_point_list(array)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_recognised_in_their_usual_spellings() {
        assert!(
            ["t", "tt", "Time", "run/times", "s.t_star", "tspan", "timestamps"].into_iter().all(is_time_name)
        );
        assert!(!["u", "temp", "dt", "s", "t/u"].into_iter().any(is_time_name));
        assert_eq!(
            ["xs", "grid/LAT", "u"].map(direction_of_name),
            [Some(Direction::X), Some(Direction::Y), None]
        );
        assert_eq!(["a/b/u", "s(2).u", "t0.25", "0.5/u"].map(leaf), ["u", "u", "t0.25", "u"]);
    }
}
