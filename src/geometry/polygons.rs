//! From polygons as files store them to a mesh, making up the normals, UVs and tangents they lack.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2};

use super::buckets::Buckets;
use super::triangulate::triangulate;
use super::{Frame, Mesh, Part, Skin, bounds_of, check_size, facing};

/// Above this, clipping the ears off one polygon could take seconds.
const MAX_CORNERS: usize = 20_000;
/// The cosine of the largest angle between a face and a normal that it shares with its neighbours.
const CREASE: f32 = 0.85;

/// The index of a corner's UV or normal, if it has none.
pub const ABSENT: u32 = u32::MAX;

/// What a file's material gives its faces.
#[derive(Clone, Debug)]
pub struct Paint {
    /// In linear light.
    pub color: Vec3,
    pub skin: Skin,
}

impl Default for Paint {
    fn default() -> Self {
        Self { color: Vec3::ONE, skin: Skin::default() }
    }
}

/// A list may be shorter than its indices need, and hold values that are not finite. Those are made up.
#[derive(Default)]
pub struct Polygons {
    pub positions: Vec<Vec3>,
    /// One for each position, in linear light.
    pub colors: Vec<Vec3>,
    /// One pair of tangent and bitangent for each position.
    pub tangents: Vec<[Vec3; 2]>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
    /// The index of each corner's position.
    pub corners: Vec<u32>,
    /// The index of each corner's UV; empty if that is its position's.
    pub corner_uvs: Vec<u32>,
    /// Likewise for its normal.
    pub corner_normals: Vec<u32>,
    /// How many of the corners each polygon has, in turn.
    pub sizes: Vec<u32>,
    pub paints: Vec<Paint>,
    /// In order: a corner, and the index of the paint that applies from there on.
    pub paint_changes: Vec<(u32, u32)>,
}

/// Indices into the lists of [`Polygons`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Vertex {
    position: u32,
    uv: u32,
    normal: u32,
    paint: u32,
}

impl Polygons {
    /// Vertices keep the order of `positions`. One that has several UVs, normals or paints becomes
    /// neighbouring vertices, so that a sweep through the order moves them together.
    pub fn into_mesh(self) -> Result<Mesh, String> {
        self.check()?;
        let (vertices, vertex_of_corner) = self.vertices();
        check_size(vertices.len(), 0)?;
        let (triangles, parts) = self.triangles(vertex_of_corner);
        let positions = vertices.iter().map(|vertex| self.position(vertex.position).extend(1.0)).collect();
        let (frames, uvs) = (self.frames(&vertices, &triangles), self.uvs(&vertices));
        Ok(Mesh { colors: self.colors(&vertices), parts, ..Mesh::new(positions, frames, uvs, triangles) })
    }

    /// Gives triangles normals that are smooth but for sharp edges, as a machined part needs.
    pub fn crease(&mut self) {
        let face_normal = |face: &[u32; 3]| facing(face.map(|index| self.position(index)));
        let faces = self.corners.as_chunks().0;
        let sums = |counts: &dyn Fn(Vec3, usize) -> bool| -> Vec<Vec3> {
            let mut sums = vec![Vec3::ZERO; self.positions.len()];
            for face in faces {
                let normal = face_normal(face).normalize_or_zero();
                let counted = face.iter().map(|&index| index as usize).filter(|&index| counts(normal, index));
                counted.for_each(|index| sums[index] += normal);
            }
            sums.into_iter().map(Vec3::normalize_or_zero).collect()
        };
        let averages = sums(&|_, _| true);
        let is_smooth = |normal: Vec3, index: usize| normal == Vec3::ZERO || normal.dot(averages[index]) > CREASE;
        let (mut normals, mut corner_normals) = (sums(&is_smooth), self.corners.clone());
        for (face, indices) in faces.iter().zip(corner_normals.as_chunks_mut::<3>().0) {
            let normal = face_normal(face).normalize_or_zero();
            for index in indices.iter_mut().filter(|index| !is_smooth(normal, **index as usize)) {
                if normals.last() != Some(&normal) {
                    normals.push(normal);
                }
                *index = normals.len() as u32 - 1;
            }
        }
        (self.normals, self.corner_normals) = (normals, corner_normals);
    }

    fn position(&self, index: u32) -> Vec3 {
        self.positions[index as usize]
    }

    fn check(&self) -> Result<(), String> {
        let count = self.positions.len();
        check_size(count, self.sizes.iter().map(|&size| (size as usize).saturating_sub(2)).sum())?;
        if count == 0 {
            Err("the file has no vertices".into())
        } else if let Some(index) = self.positions.iter().position(|position| !position.is_finite()) {
            Err(format!("vertex {} is not at a finite position", index + 1))
        } else if self.corners.iter().any(|&position| position as usize >= count) {
            Err(format!("a face uses a vertex beyond the {count} that the file has"))
        } else if self.sizes.iter().any(|&size| size as usize > MAX_CORNERS) {
            Err(format!("a face has more corners than the limit of {MAX_CORNERS}"))
        } else {
            Ok(())
        }
    }

    fn paint_at(&self, corner: usize) -> u32 {
        let passed = self.paint_changes.partition_point(|&(first, _)| first as usize <= corner);
        passed.checked_sub(1).map_or(ABSENT, |last| self.paint_changes[last].1)
    }

    /// The distinct vertices, and which of them each corner is.
    fn vertices(&self) -> (Vec<Vertex>, Vec<u32>) {
        if self.sizes.iter().all(|&size| size < 3) {
            let alone = |index| Vertex { position: index, uv: index, normal: index, paint: self.paint_at(0) };
            return ((0..self.positions.len() as u32).map(alone).collect(), Vec::new());
        }
        let vertex = |corner: usize| {
            let position = self.corners[corner];
            let [uv, normal] =
                [&self.corner_uvs, &self.corner_normals].map(|list| *list.get(corner).unwrap_or(&position));
            Vertex { position, uv, normal, paint: self.paint_at(corner) }
        };
        // Some files give every corner a UV of its own, however many are the same.
        let detail = |corner| {
            let Vertex { uv, normal, paint, .. } = vertex(corner);
            (self.uv(uv).map(|uv| uv.to_array().map(f32::to_bits)), normal, paint)
        };
        let by_position = Buckets::new(self.corners.len(), self.positions.len(), |corner| self.corners[corner]);
        let (examples, vertex_of_corner) = by_position.distinct(detail);
        (examples.into_iter().map(|corner| vertex(corner as usize)).collect(), vertex_of_corner)
    }

    /// The triangles, gathered by skin so that each is drawn at once.
    fn triangles(&self, vertex_of_corner: Vec<u32>) -> (Vec<[u32; 3]>, Vec<Part>) {
        let skin = |paint: usize| self.paints.get(paint).map(|paint| &paint.skin).filter(|skin| !skin.is_bare());
        let bare = self.paints.len();
        let mut groups: Vec<Vec<[u32; 3]>> = vec![Vec::new(); bare + 1];
        let (mut first, mut outline) = (0, Vec::new());
        for size in self.sizes.iter().map(|&size| size as usize) {
            let paint = self.paint_at(first) as usize;
            let group = &mut groups[skin(paint).map_or(bare, |_| paint)];
            let mut emit = |corners: [usize; 3]| group.push(corners.map(|corner| vertex_of_corner[first + corner]));
            if size == 3 {
                emit([0, 1, 2]);
            } else {
                outline.clear();
                outline.extend(self.corners[first..first + size].iter().map(|&index| self.position(index)));
                triangulate(&outline, emit);
            }
            first += size;
        }
        if groups[..bare].iter().all(Vec::is_empty) {
            return (groups.swap_remove(bare), Vec::new());
        }
        let (mut triangles, mut parts) = (Vec::new(), Vec::new());
        for (paint, group) in groups.into_iter().enumerate().filter(|(_, group)| !group.is_empty()) {
            let first = triangles.len() as u32;
            triangles.extend(group);
            parts.push(Part {
                triangles: first..triangles.len() as u32,
                skin: skin(paint).cloned().unwrap_or_default(),
            });
        }
        (triangles, parts)
    }

    fn uv(&self, index: u32) -> Option<Vec2> {
        self.uvs.get(index as usize).copied().filter(|uv| uv.is_finite())
    }

    /// A vertex without a UV gets its longitude and latitude, as seen from the middle.
    fn uvs(&self, vertices: &[Vertex]) -> Vec<Vec2> {
        let [low, high] = bounds_of(self.positions.iter().copied());
        let on_globe = |vertex: &Vertex| {
            let out = (self.position(vertex.position) - low.midpoint(high)).normalize_or(Vec3::Z);
            vec2(0.5 + out.x.atan2(out.z) / TAU, 0.5 + out.y.clamp(-1.0, 1.0).asin() / PI)
        };
        vertices.iter().map(|vertex| self.uv(vertex.uv).unwrap_or_else(|| on_globe(vertex))).collect()
    }

    /// One grey all over is what a program writes for a model that nobody has painted.
    fn colors(&self, vertices: &[Vertex]) -> Vec<Vec3> {
        let color = |vertex: &Vertex| {
            let own = self.colors.get(vertex.position as usize).copied().unwrap_or(Vec3::ONE);
            let color = own * self.paints.get(vertex.paint as usize).map_or(Vec3::ONE, |paint| paint.color);
            if color.is_finite() { color.clamp(Vec3::ZERO, Vec3::ONE) } else { Vec3::ONE }
        };
        let grey = Vec3::splat(color(&vertices[0]).x);
        if vertices.iter().all(|vertex| color(vertex) == grey) {
            Vec::new()
        } else {
            vertices.iter().map(color).collect()
        }
    }

    fn frames(&self, vertices: &[Vertex], triangles: &[[u32; 3]]) -> Vec<Frame> {
        // Normals gather by position, so a seam in the UVs leaves no crease.
        let mut smooth = vec![Vec3::ZERO; self.positions.len()];
        let mut along_uv = vec![[Vec3::ZERO; 2]; vertices.len()];
        for triangle in triangles {
            let corners = triangle.map(|index| vertices[index as usize]);
            let [a, b, c] = corners.map(|vertex| self.position(vertex.position));
            corners.iter().for_each(|vertex| smooth[vertex.position as usize] += facing([a, b, c]));
            if let [Some(uv_a), Some(uv_b), Some(uv_c)] = corners.map(|vertex| self.uv(vertex.uv)) {
                let (ab, ac, uv_ab, uv_ac) = (b - a, c - a, uv_b - uv_a, uv_c - uv_a);
                let side = uv_ab.perp_dot(uv_ac).signum();
                for &index in triangle {
                    along_uv[index as usize][0] += (ab * uv_ac.y - ac * uv_ab.y) * side;
                    along_uv[index as usize][1] += (ac * uv_ab.x - ab * uv_ac.x) * side;
                }
            }
        }
        let [low, high] = bounds_of(self.positions.iter().copied());
        let frame = |(vertex, along_uv): (&Vertex, [Vec3; 2])| {
            let given = self.normals.get(vertex.normal as usize).and_then(|normal| normal.try_normalize());
            let normal = given.or_else(|| smooth[vertex.position as usize].try_normalize());
            let normal = normal.unwrap_or_else(|| self.position(vertex.position) - low.midpoint(high));
            let choices = self.tangents.get(vertex.position as usize).into_iter().chain([&along_uv]);
            let mut usable = choices.filter(|[tangent, _]| tangent.try_normalize().is_some());
            let [tangent, bitangent] = usable.next().copied().unwrap_or([Vec3::Y.cross(normal), Vec3::ZERO]);
            Frame::new(tangent, bitangent, normal)
        };
        vertices.iter().zip(along_uv).map(frame).collect()
    }
}
