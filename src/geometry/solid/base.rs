//! The flat mesh of a picture, with everything that no knob but its own few can change.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::depth::{Depth, Reading, bounds_of, slope_of};
use super::flat::{Flat, NO_TWIN};
use super::groups::Groups;
use super::lettering::{Font, Spacing};
use super::mask::Mask;
use super::matte::{Key, Keying};
use super::outline::Tracing;
use super::pixels::{Pixels, extent_of};
use super::{Photo, balloon, normal_maps, percentile};
use crate::geometry::Picture;

/// An edge is cut where the slope across it, times the split threshold, is more than this.
const SPLIT_SLOPE: f32 = 2.5;

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Picture(&'a Picture),
    Text(&'a Font, &'a str, Spacing),
}

impl Subject<'_> {
    /// How opaque each pixel is, and the keying that made it so.
    pub(super) fn matte(self, keying: Keying) -> Result<(Keying, Pixels<u8>), String> {
        Ok(match self {
            Self::Picture(picture) => {
                let keying = keying.fitted(picture);
                (keying, keying.matte(&picture.levels[0]))
            }
            Self::Text(font, text, spacing) => (keying, font.drawn(text, spacing)?),
        })
    }
}

#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub subject: Subject<'a>,
    pub depth: Option<&'a Photo>,
    pub normals: Option<&'a Photo>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    Grid { subdivide: u32 },
    Outline { threshold: f32, edge: f32, is_fine: bool },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub layout: Layout,
    pub keying: Keying,
    pub reading: Reading,
}

/// What the pictures say at one vertex.
#[derive(Clone, Copy, Debug)]
pub struct Spot {
    pub place: Vec2,
    /// Its height in a balloon of thickness 1.
    pub balloon: f32,
    /// Right, up and away from the camera that took the depth map.
    pub point: Vec3,
    /// From 0 at the farthest vertex to 1 at the nearest.
    pub nearness: f32,
    pub color: [u8; 4],
}

pub struct Base {
    pub spots: Vec<Spot>,
    pub extent: Vec2,
    /// The calibrated reference depth.
    pub reference: f32,
    /// How fast the subject's distance grows along x and y.
    pub slope: Vec2,
    /// Text has none.
    pub color: Option<Arc<Picture>>,
    pub has_holes: bool,
    /// In tangent space and in object space. A file serves as either.
    pub normals: Option<[Arc<Picture>; 2]>,
    pub(super) flat: Flat,
    pub(super) is_grid: bool,
    /// The length of a cell's side, or of the usual edge of the outline.
    pub(super) edge: f32,
    pub(super) face_distances: Vec<f32>,
    /// For each vertex, the area of its island.
    pub(super) island_areas: Vec<f32>,
    /// Each of those areas once, from the least.
    pub(super) islands: Vec<f32>,
    /// The edges that can be cut, each with the threshold above which it is, from the least.
    pub(super) cliffs: Vec<(f32, u32)>,
}

impl Base {
    pub fn new(sources: Sources, Settings { layout, keying, reading }: Settings) -> Result<Self, String> {
        let (keying, matte) = sources.subject.matte(keying)?;
        let (extent, pixel) = (extent_of(matte.size), 2.0 / matte.size.max_element() as f32);
        let (flat, masks) = match layout {
            Layout::Grid { subdivide } => (Flat::grid(matte.size, subdivide)?, None),
            Layout::Outline { threshold, edge, is_fine } => {
                let opaque = keying.mask(&matte, threshold)?;
                let (mut filled, pixels) = (opaque.clone(), if is_fine { edge / pixel } else { f32::INFINITY });
                filled.fill_holes(0.25 * pixels, 0.04 * pixels * pixels);
                (Flat::within(&filled, Tracing { edge, pixel, is_fine })?, Some([opaque, filled]))
            }
        };
        let filled = masks.as_ref().map(|[_, filled]| filled);
        let heights = if filled.is_some() { balloon::heights(&flat)? } else { vec![0.0; flat.points.len()] };
        let length = |ends: [u32; 2]| flat.points[ends[0] as usize].distance(flat.points[ends[1] as usize]);
        let edge = match filled {
            Some(_) => percentile(&mut Vec::from_iter(flat.outline().map(length)), 0.5).unwrap_or(1.0),
            None => (2.0 * flat.area(flat.faces[0])).sqrt(),
        };

        let picture = if let Subject::Picture(picture) = sources.subject { Some(picture) } else { None };
        let colors = picture.map(|picture| padded(picture, &matte, keying.key, masks.as_ref()));
        let has_holes = colors.as_ref().is_some_and(|colors| colors.values.iter().any(|rgba| rgba[3] < u8::MAX));
        let uv = |place: Vec2| place / extent + 0.5;
        let color_at = |&place| colors.as_ref().map_or([u8::MAX; 4], |colors| colors.nearest(uv(place)));
        let vertex_colors: Vec<[u8; 4]> = flat.points.iter().map(color_at).collect();
        let color = colors.map(|colors| Arc::new(Picture::new(colors.into_image())));

        let white = || Arc::new(Picture::new(image::RgbaImage::from_pixel(1, 1, [u8::MAX; 4].into())));
        let depth = match sources.depth {
            Some(map) => Depth::from_map(map, reading, extent, filled)?,
            None => Depth::from_brightness(&color.clone().unwrap_or_else(white), reading, (extent, edge))?,
        };
        let normals = match sources.normals {
            Some(file) => Some([file.picture.clone(), file.picture.clone()]),
            None => sources.depth.map(|_| normal_maps::derived(&depth, extent, edge).map(Arc::new)),
        };
        let points: Vec<Vec3> = flat.points.iter().map(|&place| depth.point(uv(place))).collect();
        let [near, far] = bounds_of(&Vec::from_iter(points.iter().map(|point| point.z)));
        let spot = |vertex: usize| Spot {
            place: flat.points[vertex],
            balloon: heights[vertex],
            point: points[vertex],
            nearness: (far - points[vertex].z) / (far - near).max(1e-3),
            color: vertex_colors[vertex],
        };
        let spots: Vec<Spot> = (0..points.len()).map(spot).collect();

        // A grid is neither tilted nor cut.
        let trusted = spots.iter().filter(|spot| filled.is_some() && depth.trusted.nearest(uv(spot.place)));
        let slope = slope_of(&Vec::from_iter(trusted.map(|spot| (spot.place, spot.point.z))));
        let faces = flat.faces.iter().filter(|_| filled.is_some());
        let middles: Vec<Vec2> = faces.map(|&face| flat.corners(face).iter().sum::<Vec2>() / 3.0).collect();
        let face_distances: Vec<f32> = middles.iter().map(|&middle| depth.sharp_distance(uv(middle))).collect();
        let (island_areas, islands) = islands_of(&flat);
        Ok(Self {
            cliffs: cliffs_of(&flat, &middles, &face_distances),
            reference: depth.reference,
            is_grid: filled.is_none(),
            spots,
            extent,
            slope,
            color,
            has_holes,
            normals,
            flat,
            edge,
            face_distances,
            island_areas,
            islands,
        })
    }
}

/// The picture with its subject's colours spread over the background, so that no filter brings that in.
/// `masks` are a cutout's opaque pixels, and those with its holes filled.
fn padded(picture: &Picture, matte: &Pixels<u8>, key: Key, masks: Option<&[Mask; 2]>) -> Pixels<[u8; 4]> {
    let mut colors = Pixels::from_image(&picture.levels[0], |rgba| rgba);
    let Some([opaque, filled]) = masks else {
        colors.refill(&matte.map(|alpha| alpha > 0));
        colors.values.iter_mut().zip(&matte.values).for_each(|(rgba, &alpha)| rgba[3] = alpha);
        return colors;
    };
    // What a key took out of the middle of a subject is part of it after all.
    let solid = if key == Key::Alpha { opaque } else { filled };
    colors.refill(&solid.core());
    for (index, rgba) in colors.values.iter_mut().enumerate() {
        rgba[3] = if filled.values[index] && !solid.values[index] { matte.values[index] } else { u8::MAX };
    }
    colors
}

fn islands_of(flat: &Flat) -> (Vec<f32>, Vec<f32>) {
    let mut groups = Groups::new(flat.points.len());
    for &[a, b, c] in &flat.faces {
        groups.join(a, b);
        groups.join(a, c);
    }
    let (numbers, count) = groups.numbered();
    let mut areas = vec![0.0_f64; count];
    flat.faces.iter().for_each(|&face| areas[numbers[face[0] as usize] as usize] += f64::from(flat.area(face)));
    let mut sorted: Vec<f32> = areas.iter().map(|&area| area as f32).collect();
    sorted.sort_by(f32::total_cmp);
    (numbers.into_iter().map(|number| areas[number as usize] as f32).collect(), sorted)
}

fn cliffs_of(flat: &Flat, middles: &[Vec2], distances: &[f32]) -> Vec<(f32, u32)> {
    let inner = (0..3 * middles.len() as u32).zip(&flat.twins).filter(|&(edge, &twin)| edge < twin && twin != NO_TWIN);
    let critical = |(edge, &twin): (u32, &u32)| {
        let [a, b] = [edge, twin].map(|edge| edge as usize / 3);
        (SPLIT_SLOPE * middles[a].distance(middles[b]) / (distances[a] - distances[b]).abs(), edge)
    };
    let mut cliffs: Vec<(f32, u32)> = inner.map(critical).filter(|(threshold, _)| threshold.is_finite()).collect();
    cliffs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    cliffs
}
