//! Finding room for pictures, whose shape is fixed.

use ratatui::prelude::*;

use crate::render::fit_aspect;

/// The columns and rows of the largest picture that fits in an area. A cell is two pixels high.
pub fn picture_size(aspect: f64, width: u16, height: u16) -> (u16, u16) {
    let (width, pixels) = fit_aspect(aspect, width.into(), 2 * usize::from(height));
    (width as u16, pixels.div_ceil(2) as u16)
}

/// Cuts `height` rows from the top of an area.
pub fn top(area: Rect, height: u16) -> (Rect, Rect) {
    let height = height.min(area.height);
    (Rect { height, ..area }, Rect { y: area.y + height, height: area.height - height, ..area })
}

/// Cuts `height` rows from the bottom of an area.
pub fn bottom(area: Rect, height: u16) -> (Rect, Rect) {
    top(area, area.height.saturating_sub(height))
}

/// Cuts `width` columns from the left of an area, and leaves a gap after them.
pub fn left(area: Rect, width: u16) -> (Rect, Rect) {
    let (width, rest) = (width.min(area.width), area.width.saturating_sub(width + 2));
    (Rect { width, ..area }, Rect { x: area.right() - rest, width: rest, ..area })
}

/// `count` areas of equal height, or of equal width.
pub fn rows(area: Rect, count: usize) -> Vec<Rect> {
    Layout::vertical(vec![Constraint::Fill(1); count]).split(area).to_vec()
}

pub fn columns(area: Rect, count: usize) -> Vec<Rect> {
    Layout::horizontal(vec![Constraint::Fill(1); count]).spacing(2).split(area).to_vec()
}

/// Room for one picture with `frame` columns and rows around it, and what is left: below it, or to
/// its right, whichever leaves the picture larger and `spare` columns or rows free.
pub fn beside(area: Rect, aspect: f64, frame: (u16, u16), spare: (u16, u16)) -> (Rect, Rect) {
    let inner = |width: u16, height: u16| {
        picture_size(aspect, width.saturating_sub(frame.0), height.saturating_sub(frame.1))
    };
    let (above, aside) = (
        inner(area.width, area.height.saturating_sub(spare.1)),
        inner(area.width.saturating_sub(spare.0 + 2), area.height),
    );
    // A picture at the side that is hardly larger would leave the rows under it empty.
    if 10 * u32::from(above.0) > 9 * u32::from(aside.0) {
        top(area, above.1 + frame.1)
    } else {
        left(area, aside.0 + frame.0)
    }
}

/// Equal cells for pictures, row by row, and the area that is left below them.
pub struct Tiling {
    /// There may be more than were asked for, to complete the last row.
    pub cells: Vec<Rect>,
    pub rest: Rect,
    /// The columns and rows of each picture.
    pub picture: (u16, u16),
}

/// The grid that makes `count` pictures largest. `frame` gives the columns and rows around a picture
/// in a cell of a width.
pub fn tile(area: Rect, aspect: f64, count: usize, frame: impl Fn(u16) -> (u16, u16)) -> Tiling {
    let arrange = |across: u16| {
        let (down, width) = ((count as u16).div_ceil(across), ((area.width + 1) / across).saturating_sub(1));
        let (columns, rows) = frame(width);
        let size =
            picture_size(aspect, width.saturating_sub(columns), (area.height / down).saturating_sub(rows));
        (size, across, down, rows)
    };
    let best = (1..=count.max(1) as u16)
        .filter(|_| count > 0)
        .map(arrange)
        .max_by_key(|(size, across, down, _)| (size.0, u16::MAX - across * down));
    let (picture, across, down, frame) = best.unwrap_or(((0, 0), 1, 0, 0));
    let (cells, rest) = grid(area, (across, down), picture.1 + frame);
    Tiling { cells, rest, picture }
}

/// Equal cells of a height, row by row, and the area that is left below them.
pub fn grid(area: Rect, (across, down): (u16, u16), height: u16) -> (Vec<Rect>, Rect) {
    let pitch = (area.width + 1) / across.max(1);
    let cell = |i: u16| {
        Rect::new(area.x + i % across * pitch, area.y + i / across * height, pitch.saturating_sub(1), height)
    };
    ((0..across * down).map(|i| cell(i).intersection(area)).collect(), top(area, down * height).1)
}
