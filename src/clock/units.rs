//! Units of time that name a date: `hours since 2020-01-01 06:00 +1` in the grammar of UDUNITS, which the
//! CF conventions use, and CDO's `day as %Y%m%d.%f`.

use super::{DAY, Epoch};

/// The unit and the date in `days since 1970-01-01`.
pub fn split(units: &str) -> Option<(&str, &str)> {
    let lower = units.to_ascii_lowercase();
    let around =
        |word: &str| lower.find(word).map(|at| (units[..at].trim(), units[at + word.len()..].trim()));
    [" since ", " after ", " from ", " ref ", "@"].into_iter().find_map(around)
}

/// The date that times count from.
pub(super) struct Reference {
    /// Year, month and day, joined by hyphens.
    pub day: String,
    /// The seconds since midnight, and those by which its zone is ahead of UTC.
    pub clock: f64,
    pub zone: f64,
}

impl Reference {
    /// A date, and then perhaps a time of day and a zone. Each may be packed, as in `20200101T0630+0530`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.to_lowercase().replace("utc", "").replace("gmt", "");
        let text = text.trim().trim_end_matches('z');
        let (sign, text) = text.strip_prefix('-').map_or(("", text), |text| ("-", text));
        let third_hyphen = text.match_indices('-').nth(2).map(|(at, _)| at);
        let (date, rest) = text
            .split_at(text.find([' ', 't', '+']).into_iter().chain(third_hyphen).min().unwrap_or(text.len()));
        let parts = match date.split('-').collect::<Vec<_>>() {
            _ if [6, 8].contains(&date.len()) && !date.contains('-') => {
                [date.get(..4)?, date.get(4..6)?, date.get(6..)?].into()
            }
            parts => parts,
        };
        let part = |place: usize| parts.get(place).copied().filter(|part| !part.is_empty()).unwrap_or("1");
        let rest = rest.trim_start_matches([' ', 't']);
        let (clock, zone) = rest.split_at(rest.find([' ', '+', '-']).unwrap_or(rest.len()));
        let zone = match zone.trim().strip_prefix('-') {
            Some(west) => -seconds(west)?,
            None => seconds(zone.trim().trim_start_matches('+'))?,
        };
        Some(Self {
            day: format!("{sign}{}-{}-{}", parts[0], part(1), part(2)),
            clock: seconds(clock)?,
            zone,
        })
    }
}

/// Of `6:30:15.5`, `6:30`, `063015`, `630` or `6`; none if there is no text.
fn seconds(clock: &str) -> Option<f64> {
    let digits = clock.find('.').unwrap_or(clock.len());
    let parts = match digits {
        _ if clock.is_empty() => Vec::new(),
        _ if clock.contains(':') => clock.split(':').collect(),
        3 | 4 => vec![clock.get(..digits - 2)?, clock.get(digits - 2..)?],
        6 => vec![clock.get(..2)?, clock.get(2..4)?, clock.get(4..)?],
        _ => vec![clock],
    };
    let part = |(place, text): (usize, &str)| {
        let (size, limit) = [(3600.0, 24.0), (60.0, 59.0), (1.0, 61.0)].get(place)?;
        text.parse().ok().filter(|value| (0.0..=*limit).contains(value)).map(|value: f64| value * size)
    };
    parts.into_iter().enumerate().map(part).sum()
}

/// Whether the digits of each time spell its date.
pub fn is_absolute(units: &str) -> bool {
    units.contains(" as %Y")
}

/// Makes such times count from a date, and gives their new units. `None` if one is no date.
pub fn make_relative(units: &str, calendar: Option<&str>, times: &mut [f64]) -> Option<String> {
    let first = *times.first()?;
    match units.split_once(" as ")?.1.trim_end_matches(".%f") {
        "%Y%m%d" => {
            let since = |time: f64| {
                let digits = time as i64;
                format!("days since {}-{}-{}", digits / 10_000, digits / 100 % 100, digits % 100)
            };
            let start = Epoch::since(&since(first), calendar)?;
            for time in times {
                // So many digits before the point leave the time of day exact only to the second.
                let clock = (time.fract() * DAY).round() / DAY;
                *time = Epoch::since(&since(*time), calendar)?.after(&start, "days")? + clock;
            }
            Some(since(first))
        }
        "%Y%m" => {
            let start = (first / 100.0).floor();
            for time in times {
                let month = Some(*time % 100.0).filter(|month| (1.0..13.0).contains(month))?;
                *time = 12.0 * ((*time / 100.0).floor() - start) + month - 1.0;
            }
            Some(format!("months since {start}-1-1"))
        }
        "%Y" => {
            times.iter_mut().for_each(|time| *time -= first.floor());
            Some(format!("years since {}-1-1", first.floor()))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_of_a_reference_gives_its_instant() {
        let midnight = Epoch::since("hours since 2020-01-01", None).unwrap();
        for (text, hours) in [
            ("since 2020-01-01 00:00:00 -06:00", 6.0),
            ("since 2020-1-1 0:0:0.0 -6", 6.0),
            ("since 2020-01-01T00:00:00+0530", -5.5),
            ("since 2020-01-01 00:00:00 +1:00", -1.0),
            ("since 2020-01-01 00:00:00 0:00", 0.0),
            ("since 2020-01-01 12:00 -330", 15.5),
            ("since 2020-01-01+01:00", -1.0),
            ("since 2020-01-01-01:00", 1.0),
            ("SINCE 2020-01-01 06 UTC", 6.0),
            ("after 20200102T063000Z", 30.5),
            ("from 2020-02", 744.0),
            ("@ 2020", 0.0),
        ] {
            let epoch = Epoch::since(&format!("hours {text}"), None).unwrap_or_else(|| panic!("{text}"));
            assert_eq!(epoch.after(&midnight, "hours"), Some(hours), "{text}");
        }
        for text in ["", "start", "2020-02-30", "2020-01-01 25:00", "2020-01-01 00:00 CET", "2020-01-01 €"]
        {
            assert_eq!(Epoch::since(&format!("hours since {text}"), None), None, "{text}");
        }
    }

    #[test]
    fn digits_that_spell_dates_become_elapsed_times() {
        let relative =
            |units, calendar, mut times: [f64; 2]| Some((make_relative(units, calendar, &mut times)?, times));
        let (day, leap) = ("day as %Y%m%d.%f", [20200228.5, 20200301.25]);
        assert_eq!(relative(day, None, leap), Some(("days since 2020-2-28".into(), [0.5, 2.25])));
        assert_eq!(relative(day, Some("360_day"), leap).unwrap().1, [0.5, 3.25]);
        assert_eq!(relative(day, None, [20200228.0, 20200230.0]), None);
        let months = relative("month as %Y%m.%f", None, [201912.5, 202001.5]);
        assert_eq!(months, Some(("months since 2019-1-1".into(), [11.5, 12.5])));
        assert_eq!(relative("year as %Y.%f", None, [1999.0, 2001.0]).unwrap().1, [0.0, 2.0]);
    }
}
