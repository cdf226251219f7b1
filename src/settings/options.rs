//! The table of options: one row for each setting.

use std::path::PathBuf;

use super::{Settings, Value};

/// Where an option is listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Fit,
    Input,
    Sample,
    Machine,
    View,
}

impl Group {
    pub fn title(self) -> &'static str {
        match self {
            Self::Fit => "Fit",
            Self::Input => "Input",
            Self::Sample => "Samples",
            Self::Machine => "Machine",
            Self::View => "Explorer",
        }
    }
}

/// One setting, as text.
pub struct Opt {
    pub name: &'static str,
    pub group: Group,
    /// How its value is written; `None` for a flag.
    pub value: Option<&'static str>,
    pub example: &'static str,
    pub help: &'static str,
    pub get: fn(&Settings) -> String,
    /// Empty text restores the default.
    pub set: fn(&mut Settings, &str) -> Result<(), String>,
}

impl Opt {
    /// The value, if it is not the default.
    pub fn changed(&self, settings: &Settings) -> Option<String> {
        Some((self.get)(settings)).filter(|value| *value != (self.get)(&Settings::default()))
    }
}

impl Value for PathBuf {
    fn parse(text: &str) -> Result<Self, String> {
        Ok(text.into())
    }

    fn show(&self) -> String {
        self.to_string_lossy().into()
    }
}

macro_rules! options {
    ($($group:ident $name:literal $part:ident.$field:ident $value:literal $example:literal $help:literal;)*) => {
        /// Every setting, in the order of `--help` and of the settings form.
        pub const OPTIONS: &[Opt] = &[$(Opt {
            name: $name,
            group: Group::$group,
            value: if $value.is_empty() { None } else { Some($value) },
            example: $example,
            help: $help,
            get: |settings| settings.$part.$field.show(),
            set: |settings, text| {
                settings.$part.$field = if text.is_empty() { Default::default() } else { Value::parse(text)? };
                Ok(())
            },
        }),*];
    };
}

options! {
    Fit "dt" fit.dt "X" "0.2" "Time between frames, overriding the file's";
    Fit "time-unit" fit.time_unit "UNIT" "ms" "Unit of --dt and of the times (the one shown for the file, or else s)";
    Fit "rank" fit.rank "auto|N|P%|full" "21,18,99.9%" "Singular values to keep; a percentage is of energy; one per channel: 21,18,18";
    Fit "delays" fit.delays "auto|N" "4" "Time-shifted copies to stack; 1 is none";
    Fit "method" fit.method "NAME" "exact" "The kind of DMD";
    Fit "param" fit.params "KEY=VALUE" "levels=4 trials=50" "A parameter of the method";
    Fit "frames" fit.frames "A:B[:STEP]" "10:80:2" "Frames to use, from 0; the end is excluded";
    Fit "center" fit.center "" "on" "Fit x' = A x + c, so that no mode is spent on the mean";
    Fit "holdout" fit.holdout "N|P%" "20%" "Keep the last frames out of the fit, and score on them";
    Fit "forecast" fit.forecast "N" "50" "Predict N frames past the data";
    Fit "stabilize" fit.stabilize "" "on" "Pull growing eigenvalues back to the unit circle";
    Fit "drop-modes" fit.drop_modes "I,J" "1,3//0" "Leave out modes by their number in the table; / separates channels";
    Fit "amplitudes" fit.amplitudes "optimal|first" "first" "Fit amplitudes to all frames, or to the first";
    Fit "modes" fit.modes "exact|projected" "projected" "The kind of modes";
    Fit "channels" fit.channels "auto|separate|joint" "joint" "One fit per channel (for colour) or one for all (for variables)";
    Fit "equal-weight" fit.equal_weight "" "on" "Scale each variable of a joint fit to the same size";
    Fit "own-units" fit.own_units "" "on" "Never scale the columns of a table, however much their sizes differ";
    Fit "strouhal" fit.strouhal "L,U" "0.05,1.2" "A length and a speed, for Strouhal numbers";
    Input "var" read.variables "A,B" "u,v" "Variables, datasets or columns to use";
    Input "time-axis" read.time_axis "auto|first|last" "last" "The axis of an array that is time";
    Input "shape" read.shape "HxW" "21x21" "Shape of one frame of a flat array";
    Input "times" read.times "FILE" "times.txt" "Time of each frame, overriding the file's";
    Input "time-column" read.time_column "auto|none|NAME" "elapsed" "The column of a text table that is time, by name or by number from 1";
    Input "header" read.header "auto|none|LINE" "3" "The line of a text file that names the columns, from 1";
    Input "decimal" read.decimal "auto|point|comma" "comma" "The decimal mark of text files";
    Input "date-order" read.date_order "auto|dmy|mdy|ymd" "dmy" "Whether 01/02/24 has the day, the month or the year first";
    Input "crop" read.crop "Y0:Y1,X0:X1" "10:80,40:" "Rows and columns to use, from 0; the ends are excluded";
    Input "color-space" read.color_space "rgb|hsv|gray" "hsv" "Channels of colour frames";
    Input "palette" read.palette "NAME|FILE" "jet" "Turn false colours back into one scalar, by colour map or a picture of the colour bar";
    Input "weights" read.weights "VAR|FILE" "area" "Area or volume of each point";
    Input "control" read.control "FILE|A,B" "heater.csv" "Control inputs, a row per frame: a file, or columns of the data";
    Input "runs" read.runs "" "on" "Treat each input as its own run of one system";
    Sample "grid" read.grid "N" "1000" "Points along a side";
    Sample "length" read.length "N" "200" "Number of frames";
    Sample "noise" read.noise "FRACTION" "0.1" "Deviation of added noise, as a fraction of the field's range";
    Sample "seed" read.seed "N" "7" "Seed of the noise";
    Machine "threads" read.threads "N" "4" "Threads to use (all cores)";
    Machine "memory" read.memory "SIZE" "500MB" "Memory for decoded frames; the rest goes to a temporary file";
    View "follow" read.follow "" "on" "Watch a folder or a growing file, and update the fit as frames arrive";
    View "tab" view.tab "N" "3" "Tab to open";
    View "view" view.view "NAME" "phase" "View of that tab";
    View "frame" view.frame "N" "12" "Position on the time line";
    View "mode" view.mode "N" "3" "Mode to select";
    View "terms" view.terms "N" "7" "Terms to keep on the Equations tab";
    View "channel" view.channel "NAME" "green" "Channel to show";
    View "zoom" view.zoom "Y0:Y1,X0:X1" "0:20,5:45" "Part of the frame to show";
    View "slice" view.slice "N" "8" "Slice of a 3-D grid to show";
    View "magnify" view.magnify "N" "2" "Doublings of the eigenvalue plot, about the selected mode";
    View "stretch" view.stretch "N" "2" "Doublings of the time axis";
    View "probe" view.probe "Y,X" "40,60" "Point whose history is plotted";
    View "pin" view.pin "'OPTION=VALUE …'" "delays=1 rank=3" "A second fit to compare with, by its own options";
    View "sort" view.sort "contribution|frequency|growth|residual" "growth" "Order of the modes";
    View "filter" view.filter "KEY<X,KEY>X" "frequency<2,residual<0.1" "List only modes within these bounds; keys as for --sort";
    View "colormap" view.colormap "NAME" "inferno" "Colour map of the data";
    View "limits" view.limits "robust|full" "full" "Colour limits: without the extreme values, or all of them";
    View "color" view.color "auto|truecolor|256|16|none" "256" "Colours of the terminal";
    View "ascii" view.ascii "" "on" "Draw with ASCII characters only";
}
