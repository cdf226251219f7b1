//! The settings that take one of a few words.

use super::value::{Value, value};

/// Declares an enum of keywords. The first is the default.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $first:ident $first_word:literal $(, $case:ident $word:literal)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub enum $name { #[default] $first, $($case),* }

        value!(
            $name,
            concat!("one of ", $first_word $(, ", ", $word)*),
            |text| match text { $first_word => Some(Self::$first), $($word => Some(Self::$case),)* _ => None },
            |value| match value { Self::$first => $first_word, $(Self::$case => $word),* }.into()
        );
    };
}

keywords!(TimeAxis { Auto "auto", First "first", Last "last" });
keywords!(Decimal { Auto "auto", Point "point", Comma "comma" });
keywords!(DateOrder { Auto "auto", DayFirst "dmy", MonthFirst "mdy", YearFirst "ymd" });
keywords!(ColorSpace { Rgb "rgb", Hsv "hsv", Gray "gray" });
keywords!(Channels { Auto "auto", Separate "separate", Joint "joint" });
keywords!(Amplitudes { Optimal "optimal", First "first" });
keywords!(Modes { Exact "exact", Projected "projected" });
keywords!(Sort { Contribution "contribution", Frequency "frequency", Growth "growth", Residual "residual" });
keywords!(Limits { Robust "robust", Full "full" });
keywords!(ColorDepth { Auto "auto", Truecolor "truecolor", Ansi256 "256", Ansi16 "16", None "none" });
