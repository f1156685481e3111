//! How high a flat mesh stands when it is blown up.

use faer::linalg::solvers::Solve;
use faer::sparse::{SparseColMat, Triplet};
use faer::{Col, Side};

use super::flat::{Flat, NO_TWIN};

/// Solves −∇²φ = 1 with φ = 0 on the outline. The root of that gives a disc the profile of an ellipse.
pub fn heights(flat: &Flat) -> Result<Vec<f32>, String> {
    let mut count = 0;
    let number = |is_on_outline: bool| {
        count += usize::from(!is_on_outline);
        (!is_on_outline).then(|| count - 1)
    };
    let unknowns: Vec<Option<usize>> = flat.on_outline().into_iter().map(number).collect();
    let cotangent = |edge: u32| {
        let corners = flat.corners(flat.faces[edge as usize / 3]).map(|corner| corner.as_dvec2());
        let [a, b] = [0, 1].map(|end| corners[(edge as usize + end) % 3] - corners[(edge as usize + 2) % 3]);
        a.dot(b) / a.perp_dot(b).max(1e-14)
    };
    let (mut loads, mut diagonal, mut entries) = (Col::<f64>::zeros(count), vec![0.0; count], Vec::new());
    for (edge, &twin) in (0..).zip(&flat.twins) {
        let ends = flat.ends(edge).map(|vertex| unknowns[vertex as usize]);
        let Some(from) = ends[0].filter(|_| twin != NO_TWIN) else { continue };
        // Never quite 0, so that every vertex stays tied to the outline.
        let weight = (0.5 * (cotangent(edge) + cotangent(twin))).max(1e-9);
        loads[from] += f64::from(flat.area(flat.faces[edge as usize / 3])).max(1e-14) / 3.0;
        diagonal[from] += weight;
        entries.extend(ends[1].filter(|&to| to < from).map(|to| Triplet::new(from, to, -weight)));
    }
    entries.extend(diagonal.into_iter().enumerate().map(|(index, sum)| Triplet::new(index, index, sum)));
    let failure = |error: &dyn std::fmt::Display| format!("the outline cannot be inflated: {error}");
    let matrix = SparseColMat::try_new_from_triplets(count, count, &entries).map_err(|error| failure(&error))?;
    matrix.sp_cholesky(Side::Lower).map_err(|error| failure(&error))?.solve_in_place(loads.as_mat_mut());
    Ok(unknowns.iter().map(|unknown| unknown.map_or(0.0, |index| 0.9 * loads[index].max(0.0).sqrt() as f32)).collect())
}
