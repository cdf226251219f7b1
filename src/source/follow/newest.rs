//! Whether the newest frame of a file is still being filled in, as by the rows of a long table or by
//! one variable after another.

use crate::error::Result;
use crate::source::Source;

/// The first variable that has lost over a quarter of its values since the frame before.
pub fn unfinished(source: &dyn Source) -> Result<Option<&str>> {
    let layout = source.layout();
    let points = layout.geometry.points();
    for (index, variable) in layout.variables.iter().enumerate().filter(|_| layout.frames > 1) {
        let mut values = vec![0.0; points * variable.parts()];
        let (all, last) = (values.len(), layout.frames - 1);
        let mut present = |frame: usize| -> Result<usize> {
            source.read(index, 0..points, frame..frame + 1, &mut values)?;
            Ok(values.iter().filter(|value| value.is_finite()).count())
        };
        let newest = present(last)?;
        if 4 * newest < 3 * all && 4 * newest < 3 * present(last - 1)? {
            return Ok(Some(&variable.name));
        }
    }
    Ok(None)
}
