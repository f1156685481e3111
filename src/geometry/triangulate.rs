//! Cuts a polygon into triangles.

use glam::Vec3;

/// Fans an outline if that folds nothing over, and otherwise clips its ears, keeping its winding.
pub fn triangulate(outline: &[Vec3], emit: impl FnMut([usize; 3])) {
    let facing = |corners: [usize; 3]| super::facing(corners.map(|corner| outline[corner]));
    let fan = (2..outline.len()).map(|corner| [0, corner - 1, corner]);
    let normal = fan.clone().map(facing).sum::<Vec3>().normalize_or_zero();
    let is_backwards = |triangle| facing(triangle).dot(normal) < 0.0;
    match fan.clone().any(is_backwards).then(|| clip_ears(outline, normal)).flatten() {
        Some(ears) => ears
            .as_chunks()
            .0
            .iter()
            .map(|&[a, b, c]| if is_backwards([a, b, c]) { [a, c, b] } else { [a, b, c] })
            .for_each(emit),
        None => fan.for_each(emit),
    }
}

/// `None` if the ears do not cover the outline, as when a bent face crosses itself once it is flattened.
fn clip_ears(outline: &[Vec3], normal: Vec3) -> Option<Vec<usize>> {
    let (u, v) = normal.any_orthonormal_pair();
    let flat: Vec<f64> =
        outline.iter().flat_map(|&point| [u, v].map(|axis| (point - outline[0]).dot(axis).into())).collect();
    earcutr::earcut(&flat, &[], 2).ok().filter(|ears| earcutr::deviation(&flat, &[], 2, ears) < 1e-4)
}
