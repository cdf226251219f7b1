//! Hue, saturation and value. Hue is an angle in radians from red; all else runs from 0 to 1.

use std::f64::consts::FRAC_PI_3;

pub fn rgb_to_hsv([r, g, b]: [f64; 3]) -> [f64; 3] {
    let value = r.max(g).max(b);
    let chroma = value - r.min(g).min(b);
    let sextant = match value {
        _ if chroma == 0.0 => return [0.0, 0.0, value],
        _ if value == r => (g - b) / chroma,
        _ if value == g => (b - r) / chroma + 2.0,
        _ => (r - g) / chroma + 4.0,
    };
    [sextant * FRAC_PI_3, chroma / value, value]
}

pub fn hsv_to_rgb([hue, saturation, value]: [f64; 3]) -> [f64; 3] {
    [5.0, 3.0, 1.0].map(|shift| {
        let k = (shift + hue / FRAC_PI_3).rem_euclid(6.0);
        value * (1.0 - saturation.clamp(0.0, 1.0) * k.min(4.0 - k).clamp(0.0, 1.0))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_survive_the_round_trip() {
        assert_eq!(rgb_to_hsv([0.0, 0.5, 0.0]), [2.0 * FRAC_PI_3, 1.0, 0.5]);
        for code in 0..125 {
            let rgb = [code % 5, code / 5 % 5, code / 25].map(|level| f64::from(level) / 4.0);
            assert!(hsv_to_rgb(rgb_to_hsv(rgb)).iter().zip(rgb).all(|(a, b)| (a - b).abs() < 1e-12));
        }
    }
}
